// The backward pass of bias, activations, batch norm and dropout. It recomputes the forward values,
// which is cheaper than storing and reading them.

#include "kernels/cpu/pointwise_tiles.hpp"
#include "kernels/cpu/tasks.hpp"
#include "kernels/math/batch_norm.hpp"

namespace digitlab::cpu {
namespace {

class BackwardTask {
 public:
  explicit BackwardTask(const PointwiseBackward& backward) : backward_(backward) {}

  void operator()() {
    chain_.read_bias();
    chain_.read_norm();
    if (backward_.chain.norm.batch_mean) sum_norm_gradients();
    chain_.tiling().run([this](int part, Tile tile) {
      const float* factors = chain_.dropout_factors(part, tile);
      const float* mean_gradient = mean_gradient_.data();
      const float* mean_product = mean_product_.data();
      float* sums = sums_[part].data();
      chain_.with_view(backward_.input, [&]<class Element>(auto chain, const Element* input) {
        const auto* arriving = backward_.output_gradient.as<Element>();
        auto* leaving = backward_.input_gradient.as<Element>();
#pragma GCC ivdep
        for (int i = 0; i < tile.count; ++i) {
          const float x = widen(input[tile.first + i]);
          const float normalized = chain.normalized(i, x);
          float gradient = widen(arriving[tile.first + i]) * factors[i];
          gradient *= slope(chain.after, chain.norm_output(i, normalized), chain.leak);
          gradient = batch_norm_gradient(gradient, normalized, mean_gradient[i], mean_product[i],
                                         chain.gain[i] * chain.inverse_deviation[i]);
          gradient *= slope(chain.before, x + chain.bias[i], chain.leak);
          sums[i] += gradient;
          leaving[tile.first + i] = narrow<Element>(gradient);
        }
      });
    });
    chain_.tiling().collect(sums_,
                            backward_.bias_gradient ? backward_.bias_gradient : unwanted_.data());
  }

 private:
  // The gradients of the offset and the gain are also the two sums that every input's needs. With
  // running statistics, which are constants, both means stay zero.
  void sum_norm_gradients() {
    const Tiling& tiling = chain_.tiling();
    tiling.run([this](int part, Tile tile) {
      const float* factors = chain_.dropout_factors(part, tile);
      float* sums = sums_[part].data();
      float* products = products_[part].data();
      chain_.with_view(backward_.input, [&]<class Element>(auto chain, const Element* input) {
        const auto* arriving = backward_.output_gradient.as<Element>();
#pragma GCC ivdep
        for (int i = 0; i < tile.count; ++i) {
          const float normalized = chain.normalized(i, widen(input[tile.first + i]));
          const float gradient = widen(arriving[tile.first + i]) * factors[i] *
                                 slope(chain.after, chain.norm_output(i, normalized), chain.leak);
          sums[i] += gradient;
          products[i] += gradient * normalized;
        }
      });
    });
    tiling.collect(sums_, backward_.offset_gradient);
    tiling.collect(products_, backward_.gain_gradient);
    const float share = 1.0f / static_cast<float>(backward_.chain.positions);
    tiling.repeat(mean_gradient_, [&](int c) { return backward_.offset_gradient[c] * share; });
    tiling.repeat(mean_product_, [&](int c) { return backward_.gain_gradient[c] * share; });
  }

  PointwiseBackward backward_;
  TiledChain chain_{backward_.chain};
  Floats mean_gradient_ = chain_.tiling().buffer(0.0f);
  Floats mean_product_ = chain_.tiling().buffer(0.0f);
  Floats unwanted_ = Floats(backward_.chain.channels);
  std::vector<Floats> sums_ = chain_.tiling().buffers(0.0f);
  std::vector<Floats> products_ = chain_.tiling().buffers(0.0f);
};

}  // namespace

Task prepare(const PointwiseBackward& backward) { return BackwardTask(backward); }

}  // namespace digitlab::cpu
