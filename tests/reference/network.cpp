#include "tests/reference/network.hpp"

#include <algorithm>

#include "tests/reference/pointwise.hpp"
#include "tests/reference/pooling.hpp"
#include "tests/reference/products.hpp"

namespace digitlab::reference {
namespace {

void store(const Values& source, Slice slice, Values& values) {
  std::copy_n(source.begin(), slice.count, values.begin() + slice.offset);
}

Values masked(const Values& values, int level, const PassSettings& settings) {
  const auto mask = settings.masks.find(level);
  return mask == settings.masks.end() ? values : times(values, mask->second);
}

// Every layer is a product, a pooling or nothing, followed by a chain.
class LayerPass {
 public:
  LayerPass(const PlacedLayer& placed, int index, const Values& values, const Values& input,
            const PassSettings& settings)
      : placed_(placed), input_(input), weights_(part(values, placed.weights)), sums_(combine()) {
    const Layer& layer = placed.layer;
    chain_.channels = placed.window.output.channels;
    chain_.leak = layer.leak;
    if (layer.has_weights()) chain_.bias = part(values, placed.biases);
    if (layer.kind == LayerKind::activation) chain_.before = layer.activation;
    if (layer.kind == LayerKind::batch_norm) {
      chain_.norm = {settings.training ? NormMode::training : NormMode::inference, weights_,
                     part(values, placed.biases), part(values, placed.running_mean),
                     part(values, placed.running_variance)};
    }
    if (layer.kind == LayerKind::dropout && settings.training) {
      chain_.dropout =
          dropout_factors(input.size(), layer.rate, settings.seed, settings.step, index);
    }
  }

  Values output(Values& values) const {
    const ChainOutput result = forward(chain_, sums_);
    store(result.running_mean, placed_.running_mean, values);
    store(result.running_variance, placed_.running_variance, values);
    return result.output;
  }

  Values input_gradient(const Values& output_gradient, Values& gradients) const {
    const ChainGradients chain = backward(chain_, sums_, output_gradient);
    if (placed_.layer.has_weights()) {
      const auto product = convolution_gradients(window(), input_, weights_, chain.input);
      store(product.filters, placed_.weights, gradients);
      store(chain.bias, placed_.biases, gradients);
      return product.input;
    }
    store(chain.gain, placed_.weights, gradients);
    store(chain.offset, placed_.biases, gradients);
    return pools() ? pool_gradient(pool_kind(), window(), input_, chain.input) : chain.input;
  }

 private:
  bool pools() const { return placed_.layer.pools(); }
  PoolKind pool_kind() const {
    if (placed_.layer.averages_zeros) return PoolKind::average_with_zeros;
    return placed_.layer.kind == LayerKind::max_pool ? PoolKind::maximum : PoolKind::average;
  }

  // A dense layer is a 1 x 1 convolution of its flattened input.
  Window window() const {
    const Layer& layer = placed_.layer;
    const Shape input = placed_.window.input;
    if (layer.kind == LayerKind::dense) return {{1, 1, input.size()}, {1, 1, layer.units}};
    const int channels = pools() ? input.channels : layer.units;
    if (!layer.same) return padded_window(input, channels, layer.size, layer.stride, layer.pad);
    return convolution_window(input, channels, layer.size, layer.stride, layer.same);
  }

  Values combine() const {
    if (placed_.layer.has_weights()) return convolve(window(), input_, weights_);
    return pools() ? pool(pool_kind(), window(), input_) : input_;
  }

  PlacedLayer placed_;
  Values input_;
  Values weights_;
  Values sums_;
  Chain chain_;
};

}  // namespace

Values part(const Values& values, Slice slice) {
  return {values.begin() + slice.offset, values.begin() + slice.offset + slice.count};
}

ForwardPass forward(const Network& network, const Values& values, const Values& inputs,
                    const PassSettings& settings) {
  ForwardPass pass{{inputs}, values};
  for (int i = 0; i < std::ssize(network.layers()); ++i) {
    const LayerPass layer(network.layers()[i], i, values, pass.levels[i], settings);
    pass.levels.push_back(masked(layer.output(pass.values), i + 1, settings));
  }
  return pass;
}

BackwardPass backward(const Network& network, const Values& values, const ForwardPass& pass,
                      const Values& logit_gradient, const PassSettings& settings) {
  BackwardPass result{std::vector<Values>(pass.levels.size()), Values(values.size())};
  result.levels.back() = logit_gradient;
  for (int i = static_cast<int>(network.layers().size()) - 1; i >= 0; --i) {
    const LayerPass layer(network.layers()[i], i, values, pass.levels[i], settings);
    result.levels[i + 1] = masked(result.levels[i + 1], i + 1, settings);
    result.levels[i] = layer.input_gradient(result.levels[i + 1], result.values);
  }
  return result;
}

}  // namespace digitlab::reference
