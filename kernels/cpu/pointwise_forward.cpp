// Bias, activations, batch norm and dropout in one pass; two when batch norm needs statistics.

#include "kernels/cpu/pointwise_tiles.hpp"
#include "kernels/cpu/tasks.hpp"
#include "kernels/math/batch_norm.hpp"

namespace digitlab::cpu {
namespace {

class ForwardTask {
 public:
  explicit ForwardTask(const PointwiseForward& forward) : forward_(forward) {}

  void operator()() {
    chain_.read_bias();
    if (forward_.chain.norm.batch_mean) measure_batch();
    chain_.read_norm();
    chain_.tiling().run([this](int part, Tile tile) {
      const float* factors = chain_.dropout_factors(part, tile);
      chain_.with_view(forward_.input, [&]<class Element>(auto chain, const Element* input) {
        auto* output = forward_.output.as<Element>();
#pragma GCC ivdep
        for (int i = 0; i < tile.count; ++i) {
          const float normalized = chain.normalized(i, widen(input[tile.first + i]));
          const float value = activate(chain.after, chain.norm_output(i, normalized), chain.leak);
          output[tile.first + i] = narrow<Element>(value * factors[i]);
        }
      });
    });
  }

 private:
  void measure_batch() {
    const Tiling& tiling = chain_.tiling();
    chain_.with_view(forward_.input, [&](auto chain, const auto* input) {
      tiling.repeat(pivots_, [&](int c) { return chain.norm_input(c, widen(input[c])); });
    });
    tiling.run([this](int part, Tile tile) {
      const float* pivots = pivots_.data();
      float* sums = sums_[part].data();
      float* squares = squares_[part].data();
      chain_.with_view(forward_.input, [=](auto chain, const auto* input) {
#pragma GCC ivdep
        for (int i = 0; i < tile.count; ++i) {
          const float difference = chain.norm_input(i, widen(input[tile.first + i])) - pivots[i];
          sums[i] += difference;
          squares[i] += difference * difference;
        }
      });
    });
    tiling.collect(sums_, totals_.data());
    tiling.collect(squares_, square_totals_.data());

    const BatchNorm& norm = forward_.chain.norm;
    const std::int64_t count = forward_.chain.positions;
    for (int c = 0; c < forward_.chain.channels; ++c) {
      const ChannelStatistics batch =
          channel_statistics(pivots_[c], totals_[c], square_totals_[c], count);
      norm.batch_mean[c] = batch.mean;
      norm.batch_inverse_deviation[c] = inverse_deviation(batch.variance);
      track_statistics(batch, count, norm.running_mean[c], norm.running_variance[c]);
    }
  }

  PointwiseForward forward_;
  TiledChain chain_{forward_.chain};
  Floats pivots_ = chain_.tiling().buffer(0.0f);
  Floats totals_ = Floats(forward_.chain.channels);
  Floats square_totals_ = Floats(forward_.chain.channels);
  std::vector<Floats> sums_ = chain_.tiling().buffers(0.0f);
  std::vector<Floats> squares_ = chain_.tiling().buffers(0.0f);
};

}  // namespace

Task prepare(const PointwiseForward& forward) { return ForwardTask(forward); }

Task prepare(const Mask& mask) {
  return [mask] {
    for (int i = 0; i < mask.count; ++i) mask.values[i] *= mask.factors[i];
  };
}

}  // namespace digitlab::cpu
