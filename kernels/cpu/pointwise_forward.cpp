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
    numbers_.read_bias(tiling_, chain_);
    if (chain_.norm.batch_mean) measure_batch();
    numbers_.read_norm(tiling_, chain_.norm);
    tiling_.run([this](int part, Tile tile) {
      float* values = values_[part].data();
      load_norm_input(tile, values);
      if (chain_.norm.gain) normalize(tile.count, values);
      activate_tile(chain_.after, tile.count, values);
      drop_out(chain_.dropout, tile, values);
      store(values, tile.count, forward_.output, tile.first);
    });
  }

 private:
  void load_norm_input(Tile tile, float* values) const {
    load_with_bias(forward_.input, numbers_.bias, tile, values);
    activate_tile(chain_.before, tile.count, values);
  }

  void normalize(int count, float* __restrict values) const {
    for (int i = 0; i < count; ++i) {
      const float normalized = (values[i] - numbers_.mean[i]) * numbers_.inverse_deviation[i];
      values[i] = normalized * numbers_.gain[i] + numbers_.offset[i];
    }
  }

  void measure_batch() {
    load_norm_input({0, chain_.channels}, totals_.data());
    tiling_.repeat(pivots_, [this](int channel) { return totals_[channel]; });
    tiling_.run([this](int part, Tile tile) {
      float* values = values_[part].data();
      float* sums = sums_[part].data();
      float* squares = squares_[part].data();
      load_norm_input(tile, values);
#pragma omp simd
      for (int i = 0; i < tile.count; ++i) {
        const float difference = values[i] - pivots_[i];
        sums[i] += difference;
        squares[i] += difference * difference;
      }
    });
    tiling_.collect(sums_, totals_.data());
    tiling_.collect(squares_, square_totals_.data());

    const BatchNorm& norm = chain_.norm;
    for (int c = 0; c < chain_.channels; ++c) {
      const ChannelStatistics batch =
          channel_statistics(pivots_[c], totals_[c], square_totals_[c], chain_.positions);
      norm.batch_mean[c] = batch.mean;
      norm.batch_inverse_deviation[c] = inverse_deviation(batch.variance);
      track_statistics(batch, chain_.positions, norm.running_mean[c], norm.running_variance[c]);
    }
  }

  PointwiseForward forward_;
  Pointwise chain_ = forward_.chain;
  Tiling tiling_{chain_};
  RepeatedNumbers numbers_{tiling_};
  Floats pivots_ = tiling_.buffer();
  Floats totals_ = Floats(chain_.channels);
  Floats square_totals_ = Floats(chain_.channels);
  std::vector<Floats> values_ = tiling_.buffers();
  std::vector<Floats> sums_ = tiling_.buffers();
  std::vector<Floats> squares_ = tiling_.buffers();
};

}  // namespace

Task prepare(const PointwiseForward& forward) { return ForwardTask(forward); }

Task prepare(const Mask& mask) {
  return [mask] {
    for (int i = 0; i < mask.count; ++i) mask.values[i] *= mask.factors[i];
  };
}

}  // namespace digitlab::cpu
