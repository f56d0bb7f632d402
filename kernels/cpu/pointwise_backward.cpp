// The backward pass of bias, activations, batch norm and dropout. It recomputes the forward values
// tile by tile, which is cheaper than storing and reading them.

#include "kernels/cpu/pointwise_tiles.hpp"
#include "kernels/cpu/tasks.hpp"
#include "kernels/math/batch_norm.hpp"

namespace digitlab::cpu {
namespace {

class BackwardTask {
 public:
  explicit BackwardTask(const PointwiseBackward& backward) : backward_(backward) {}

  void operator()() {
    numbers_.read_bias(tiling_, chain_);
    numbers_.read_norm(tiling_, chain_.norm);
    if (chain_.norm.batch_mean) sum_norm_gradients();
    tiling_.run([this](int part, Tile tile) {
      reach_norm_output(part, tile);
      float* gradients = gradients_[part].data();
      if (chain_.norm.gain) pass_norm(normalized_[part].data(), tile.count, gradients);
      const float* inputs = inputs_[part].data();
      with_activation(chain_.before, [=](auto kind) {
#pragma omp simd
        for (int i = 0; i < tile.count; ++i) gradients[i] *= slope(kind, inputs[i]);
      });
      float* sums = sums_[part].data();
      with_elements(backward_.input_gradient, [=]<class Element>(Element* elements) {
#pragma omp simd
        for (int i = 0; i < tile.count; ++i) {
          sums[i] += gradients[i];
          elements[tile.first + i] = narrow<Element>(gradients[i]);
        }
      });
    });
    tiling_.collect(sums_, backward_.bias_gradient ? backward_.bias_gradient : unwanted_.data());
  }

 private:
  // Leaves a tile's biased inputs, their normalised values, and the gradient at the norm's output.
  void reach_norm_output(int part, Tile tile) {
    float* inputs = inputs_[part].data();
    float* normalized = normalized_[part].data();
    float* gradients = gradients_[part].data();
    load_with_bias(backward_.input, numbers_.bias, tile, inputs);
    load(backward_.output_gradient, tile.first, tile.count, gradients);
    drop_out(chain_.dropout, tile, gradients);
    if (!chain_.norm.gain && chain_.after == ActivationKind::identity) return;

    const auto normalize = [&](auto kind) {
#pragma omp simd
      for (int i = 0; i < tile.count; ++i) {
        normalized[i] =
            (activate(kind, inputs[i]) - numbers_.mean[i]) * numbers_.inverse_deviation[i];
      }
    };
    with_constant<ActivationKind::identity>(chain_.before, normalize);
    with_activation(chain_.before, normalize);
    with_activation(chain_.after, [&](auto kind) {
#pragma omp simd
      for (int i = 0; i < tile.count; ++i) {
        gradients[i] *= slope(kind, normalized[i] * numbers_.gain[i] + numbers_.offset[i]);
      }
    });
  }

  // The gradients of the offset and the gain are also the two sums that every input's needs.
  void sum_norm_gradients() {
    tiling_.run([this](int part, Tile tile) {
      reach_norm_output(part, tile);
      const float* normalized = normalized_[part].data();
      const float* gradients = gradients_[part].data();
      float* sums = sums_[part].data();
      float* products = products_[part].data();
#pragma omp simd
      for (int i = 0; i < tile.count; ++i) {
        sums[i] += gradients[i];
        products[i] += gradients[i] * normalized[i];
      }
    });
    tiling_.collect(sums_, backward_.offset_gradient);
    tiling_.collect(products_, backward_.gain_gradient);
    const float share = 1.0f / static_cast<float>(chain_.positions);
    tiling_.repeat(mean_gradient_, [&](int c) { return backward_.offset_gradient[c] * share; });
    tiling_.repeat(mean_product_, [&](int c) { return backward_.gain_gradient[c] * share; });
  }

  // With running statistics, which are constants, both means stay zero.
  void pass_norm(const float* normalized, int count, float* __restrict gradients) const {
    for (int i = 0; i < count; ++i) {
      gradients[i] =
          batch_norm_gradient(gradients[i], normalized[i], mean_gradient_[i], mean_product_[i],
                              numbers_.gain[i] * numbers_.inverse_deviation[i]);
    }
  }

  PointwiseBackward backward_;
  Pointwise chain_ = backward_.chain;
  Tiling tiling_{chain_};
  RepeatedNumbers numbers_{tiling_};
  Floats mean_gradient_ = tiling_.buffer();
  Floats mean_product_ = tiling_.buffer();
  Floats unwanted_ = Floats(chain_.channels);
  std::vector<Floats> inputs_ = tiling_.buffers();
  std::vector<Floats> normalized_ = tiling_.buffers();
  std::vector<Floats> gradients_ = tiling_.buffers();
  std::vector<Floats> sums_ = tiling_.buffers();
  std::vector<Floats> products_ = tiling_.buffers();
};

}  // namespace

Task prepare(const PointwiseBackward& backward) { return BackwardTask(backward); }

}  // namespace digitlab::cpu
