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

// The sums that batch norm takes over each channel, going forward.
enum Moment { kSum, kSumOfSquares, kMoments };

// And going back, with g the gradient at the norm's output, n the normalised value and s the slope
// of `before`. The bias gradient is the sum of s * batch_norm_gradient(g, n, ...), which is linear
// in g and n. So the last three sums give it too, with no pass of its own.
enum NormSum { kG, kGN, kSG, kS, kSN, kNormSums };

template <int kWidth>
struct BackwardTerms {
  Floats<kWidth> gradient;  // at the norm's output
  Floats<kWidth> normalized;
  Floats<kWidth> slope_before;
};

template <int kWidth>
__device__ __forceinline__ void add_norm_terms(ChannelSums<kNormSums, kWidth>& sums,
                                               const BackwardTerms<kWidth>& terms) {
  for (int i = 0; i < kWidth; ++i) {
    sums.of[kG][i] += terms.gradient[i];
    sums.of[kGN][i] += terms.gradient[i] * terms.normalized[i];
    sums.of[kSG][i] += terms.slope_before[i] * terms.gradient[i];
    sums.of[kS][i] += terms.slope_before[i];
    sums.of[kSN][i] += terms.slope_before[i] * terms.normalized[i];
  }
}

__device__ __forceinline__ std::int64_t dropout_step(const Pointwise& chain) {
  return chain.dropout.rate > 0.0f ? chain.dropout.clock->step : 0;
}

// The links of a Pointwise chain, for one thread's channels. A missing link gets parameters that
// change nothing, so that one piece of code serves every chain.
template <int kWidth>
struct ChainLinks {
  using Wide = Floats<kWidth>;

  const Pointwise& chain;
  int first_channel;
  RandomStream random;
  Wide bias;
  Wide mean;
  Wide inverse_spread;
  Wide gain;
  Wide offset;

  // A batch's own mean and spread are left for the caller to fill in.
  __device__ __forceinline__ ChainLinks(const Pointwise& whole, int first, std::int64_t step)
      : chain(whole),
        first_channel(first),
        random(whole.dropout.seed, Purpose::dropout, step, whole.dropout.layer) {
    const BatchNorm& norm = chain.norm;
    const bool running = norm.gain != nullptr && norm.batch_mean == nullptr;
#pragma unroll
    for (int i = 0; i < kWidth; ++i) {
      bias[i] = chain.bias != nullptr ? chain.bias[channel(i)] : 0.0f;
      mean[i] = running ? norm.running_mean[channel(i)] : 0.0f;
      inverse_spread[i] = running ? inverse_deviation(norm.running_variance[channel(i)]) : 1.0f;
      gain[i] = norm.gain != nullptr ? norm.gain[channel(i)] : 1.0f;
      offset[i] = norm.gain != nullptr ? norm.offset[channel(i)] : 0.0f;
    }
  }

  // Past the last channel, a thread works on copies of it.
  __device__ __forceinline__ int channel(int i) const {
    return at_most(first_channel + i, chain.channels - 1);
  }

  // Those that the forward pass has left.
  __device__ __forceinline__ void use_saved_statistics() {
    for (int i = 0; i < kWidth; ++i) {
      mean[i] = chain.norm.batch_mean[channel(i)];
      inverse_spread[i] = chain.norm.batch_inverse_deviation[channel(i)];
    }
  }

  __device__ __forceinline__ Wide norm_input(const Wide& input) const {
    return activations(chain.before, chain.leak, add_bias(input));
  }

  // The moments are taken around a pivot near the values, so that a large mean cannot drown them.
  __device__ __forceinline__ void add_moments(ChannelSums<kMoments, kWidth>& sums,
                                              const Wide& input, const Wide& pivot) const {
    const Wide values = norm_input(input);
    for (int i = 0; i < kWidth; ++i) {
      const float distance = values[i] - pivot[i];
      sums.of[kSum][i] += distance;
      sums.of[kSumOfSquares][i] += distance * distance;
    }
  }

  // `element` is the place of the first of these values in the whole tensor.
  __device__ __forceinline__ Wide forward(const Wide& input, std::uint32_t element) const {
    const Wide normed = rescale(normalize(norm_input(input)));
    return drop_out(activations(chain.after, chain.leak, normed), element);
  }

  __device__ __forceinline__ BackwardTerms<kWidth> backward(const Wide& input, Wide gradient,
                                                            std::uint32_t element) const {
    const Wide normalized = normalize(norm_input(input));
    const Wide slope_after = slopes(chain.after, chain.leak, rescale(normalized));
    for (int i = 0; i < kWidth; ++i) gradient[i] *= slope_after[i];
    return {drop_out(gradient, element), normalized,
            slopes(chain.before, chain.leak, add_bias(input))};
  }

  __device__ __forceinline__ float norm_slope(int i) const { return gain[i] * inverse_spread[i]; }

  // For a chain with no batch statistics.
  __device__ __forceinline__ Wide input_gradient(const BackwardTerms<kWidth>& terms) const {
    Wide gradient = terms.gradient;
    for (int i = 0; i < kWidth; ++i) gradient[i] *= norm_slope(i) * terms.slope_before[i];
    return gradient;
  }

 private:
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
  __device__ __forceinline__ Wide drop_out(Wide values, std::uint32_t element) const {
    const float rate = chain.dropout.rate;
    if (rate == 0.0f) return values;
    for (int i = 0; i < kWidth; ++i) values[i] *= dropout_factor(random, element + i, rate);
    return values;
  }
};

}  // namespace digitlab::cuda
