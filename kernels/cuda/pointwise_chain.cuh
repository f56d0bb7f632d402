#pragma once

#include "kernels/cuda/channel_strip.cuh"
#include "kernels/math/batch_norm.hpp"

namespace digitlab::cuda {

// Applies `formula(kind, x)` to a pack. The kind is picked out once, so the values need no branch
// and their instructions can overlap.
template <int kWidth, class Formula>
__device__ __forceinline__ Floats<kWidth> map_activation(ActivationKind kind, Floats<kWidth> values,
                                                         Formula formula) {
  const auto apply = [&](ActivationKind known) {
#pragma unroll
    for (int i = 0; i < kWidth; ++i) values[i] = formula(known, values[i]);
    return values;
  };
  using enum ActivationKind;
  // Two compares are quicker than the switch's table of jumps, and settle the usual cases.
  if (kind == identity) return apply(identity);
  if (kind == relu) return apply(relu);
  switch (kind) {
    case leaky_relu: return apply(leaky_relu);
    case sigmoid: return apply(sigmoid);
    case tanh: return apply(tanh);
    case gelu: return apply(gelu);
    default: return apply(kind);
  }
}

template <int kWidth>
__device__ __forceinline__ Floats<kWidth> activations(ActivationKind kind, float leak,
                                                      Floats<kWidth> values) {
  return map_activation(kind, values,
                        [leak](ActivationKind k, float x) { return activate(k, x, leak); });
}

template <int kWidth>
__device__ __forceinline__ Floats<kWidth> slopes(ActivationKind kind, float leak,
                                                 Floats<kWidth> values) {
  return map_activation(kind, values,
                        [leak](ActivationKind k, float x) { return slope(k, x, leak); });
}

// The links of a Pointwise chain, for one thread's channels. A missing link gets parameters that
// change nothing, so that one piece of code serves every chain.
template <int kWidth>
struct ChainLinks {
  using Wide = Floats<kWidth>;

  Wide bias;
  Wide mean;
  Wide inverse_spread;
  Wide gain;
  Wide offset;
  float dropout_rate;
  RandomStream random;

  // A batch's own mean and spread are left for the caller to fill in.
  __device__ __forceinline__ ChainLinks(const Pointwise& chain, const ChannelStrip<kWidth>& strip)
      : dropout_rate(chain.dropout.rate),
        random(chain.dropout.seed, Purpose::dropout,
               dropout_rate > 0.0f ? chain.dropout.clock->step : 0, chain.dropout.layer) {
    const BatchNorm& norm = chain.norm;
    const bool running = norm.gain != nullptr && norm.batch_mean == nullptr;
#pragma unroll
    for (int i = 0; i < kWidth; ++i) {
      const int channel = strip.channel(i);
      bias[i] = chain.bias != nullptr ? chain.bias[channel] : 0.0f;
      mean[i] = running ? norm.running_mean[channel] : 0.0f;
      inverse_spread[i] = running ? inverse_deviation(norm.running_variance[channel]) : 1.0f;
      gain[i] = norm.gain != nullptr ? norm.gain[channel] : 1.0f;
      offset[i] = norm.gain != nullptr ? norm.offset[channel] : 0.0f;
    }
  }

  __device__ __forceinline__ Wide add_bias(Wide values) const {
    for (int i = 0; i < kWidth; ++i) values[i] += bias[i];
    return values;
  }

  __device__ __forceinline__ Wide normalize(Wide values) const {
    for (int i = 0; i < kWidth; ++i) values[i] = (values[i] - mean[i]) * inverse_spread[i];
    return values;
  }

  __device__ __forceinline__ Wide rescale(Wide values) const {
    for (int i = 0; i < kWidth; ++i) values[i] = values[i] * gain[i] + offset[i];
    return values;
  }

  // The mask is a function of the index, so the backward pass draws the same one again.
  __device__ __forceinline__ Wide drop_out(Wide values, std::int64_t pack_index) const {
    if (dropout_rate == 0.0f) return values;
    const auto first = static_cast<std::uint32_t>(pack_index * kWidth);
    for (int i = 0; i < kWidth; ++i) values[i] *= dropout_factor(random, first + i, dropout_rate);
    return values;
  }
};

}  // namespace digitlab::cuda
