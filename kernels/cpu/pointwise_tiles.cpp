#include "kernels/cpu/pointwise_tiles.hpp"

#include "kernels/math/batch_norm.hpp"

namespace digitlab::cpu {

void TiledChain::read_bias() {
  if (chain_.bias) tiling_.repeat(bias_, [&](int channel) { return chain_.bias[channel]; });
}

void TiledChain::read_norm() {
  const BatchNorm& norm = chain_.norm;
  if (!norm.gain) return;
  tiling_.repeat(mean_, [&](int channel) {
    return norm.batch_mean ? norm.batch_mean[channel] : norm.running_mean[channel];
  });
  tiling_.repeat(inverse_deviation_, [&](int channel) {
    return norm.batch_mean ? norm.batch_inverse_deviation[channel]
                           : inverse_deviation(norm.running_variance[channel]);
  });
  tiling_.repeat(gain_, [&](int channel) { return norm.gain[channel]; });
  tiling_.repeat(offset_, [&](int channel) { return norm.offset[channel]; });
}

const float* TiledChain::dropout_factors(int part, Tile tile) {
  float* factors = factors_[part].data();
  const Dropout dropout = chain_.dropout;
  if (dropout.rate == 0.0f) return factors;
  const RandomStream random(dropout.seed, Purpose::dropout, dropout.clock->step, dropout.layer);
  const auto first = static_cast<std::uint32_t>(tile.first);
  with_widest_vectors([=] {
    for (int i = 0; i < tile.count; ++i)
      factors[i] = dropout_factor(random, first + i, dropout.rate);
  });
  return factors;
}

}  // namespace digitlab::cpu
