#include "kernels/cpu/pointwise_tiles.hpp"

#include "kernels/math/batch_norm.hpp"

namespace digitlab::cpu {

void RepeatedNumbers::read_bias(const Tiling& tiling, const Pointwise& chain) {
  if (chain.bias) tiling.repeat(bias, [&](int channel) { return chain.bias[channel]; });
}

void RepeatedNumbers::read_norm(const Tiling& tiling, const BatchNorm& norm) {
  if (!norm.gain) return;
  tiling.repeat(mean, [&](int channel) {
    return norm.batch_mean ? norm.batch_mean[channel] : norm.running_mean[channel];
  });
  tiling.repeat(inverse_deviation, [&](int channel) {
    return norm.batch_mean ? norm.batch_inverse_deviation[channel]
                           : digitlab::inverse_deviation(norm.running_variance[channel]);
  });
  tiling.repeat(gain, [&](int channel) { return norm.gain[channel]; });
  tiling.repeat(offset, [&](int channel) { return norm.offset[channel]; });
}

}  // namespace digitlab::cpu
