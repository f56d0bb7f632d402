#include "host/model/network.hpp"

#include <algorithm>
#include <cmath>

#include "host/support/error.hpp"
#include "kernels/math/random.hpp"

namespace digitlab {
namespace {

constexpr int kSliceAlignment = 64;

// Counts come as doubles, since absurd ones would overflow an integer before they are refused.
void require_at_most(double count, double limit, std::string_view what) {
  if (count > limit) {
    throw UsageError("the network has {:.0f} {}; the limit is {:.0f}", count, what, limit);
  }
}

// The inputs of one neuron of a convolution or dense layer.
double fan_in(const PlacedLayer& placed) {
  const Window& window = placed.window;
  if (placed.layer.kind == LayerKind::dense) return window.input.size();
  return 1.0 * window.size * window.size * window.input.channels;
}

}  // namespace

Window window_of(const Layer& layer, Shape input, std::size_t index) {
  const std::string name = fmt::format("layer {} ({})", index + 1, to_string(layer));
  Window window{.input = input, .output = input};
  if (layer.kind == LayerKind::dense) window.output = {1, 1, layer.units};
  if (layer.kind == LayerKind::convolution || layer.pools()) {
    const auto [before, below, right] = layer.padding();
    window.size = layer.size;
    window.stride = layer.stride;
    window.padding = before;
    const int spare_rows = before + input.height + below - layer.size;
    const int spare_columns = before + input.width + right - layer.size;
    if (spare_rows < 0 || spare_columns < 0) {
      throw UsageError("{} does not fit: its input is only {}x{}", name, input.height, input.width);
    }
    if (layer.pools() && std::max({before, below, right}) >= layer.size) {
      throw UsageError("{} would pool nothing but padding", name);
    }
    window.output = {spare_rows / layer.stride + 1, spare_columns / layer.stride + 1,
                     layer.pools() ? input.channels : layer.units};
    require_at_most((1.0 * spare_rows + layer.size) * (spare_columns + layer.size) * input.channels,
                    kMostNeurons, "padded inputs in " + name);
  }
  require_at_most(1.0 * window.output.height * window.output.width * window.output.channels,
                  kMostNeurons, "neurons in " + name);
  return window;
}

Network::Network(Shape input, std::span<const Layer> layers, OutputFunction output)
    : output_(output) {
  require_at_most(layers.size(), kMostLayers, "layers");
  require_at_most(1.0 * input.height * input.width * input.channels, kMostNeurons, "inputs");
  for (const Layer& layer : layers) {
    layers_.push_back({.layer = layer, .window = window_of(layer, input, layers_.size())});
    input = layers_.back().window.output;
  }

  std::vector<PlacedLayer*> weighted;
  std::vector<PlacedLayer*> norms;
  for (PlacedLayer& placed : layers_) {
    if (placed.layer.has_weights()) weighted.push_back(&placed);
    if (placed.layer.kind == LayerKind::batch_norm) norms.push_back(&placed);
  }
  if (weighted.empty()) throw UsageError("the network has no dense or convolutional layer");

  const auto place = [this](const PlacedLayer* placed, double per_channel = 1) {
    const double count = per_channel * placed->window.output.channels;
    require_at_most(value_count_ + count, kMostParameters, "parameters or more");
    const Slice slice{value_count_, static_cast<int>(count)};
    value_count_ += round_up(slice.count, kSliceAlignment);
    return slice;
  };
  const auto place_weights = [&](PlacedLayer* placed) {
    placed->weights = place(placed, fan_in(*placed));
  };
  for (std::size_t i = 1; i + 1 < weighted.size(); ++i) place_weights(weighted[i]);
  hidden_weights_end_ = value_count_;
  place_weights(weighted.front());
  if (weighted.size() > 1) place_weights(weighted.back());
  weights_end_ = value_count_;
  for (PlacedLayer* placed : weighted) placed->biases = place(placed);
  for (PlacedLayer* norm : norms) {
    norm->weights = place(norm);
    norm->biases = place(norm);
  }
  trainable_end_ = value_count_;
  for (PlacedLayer* norm : norms) {
    norm->running_mean = place(norm);
    norm->running_variance = place(norm);
  }
}

Network Network::classifier(Shape input, std::span<const Layer> hidden, int classes,
                            OutputFunction output) {
  std::vector<Layer> layers(hidden.begin(), hidden.end());
  layers.push_back({.kind = LayerKind::dense, .units = classes});
  return {input, layers, output};
}

std::vector<Layer> Network::plain_layers() const {
  std::vector<Layer> layers;
  layers.reserve(layers_.size());
  for (const PlacedLayer& placed : layers_) layers.push_back(placed.layer);
  return layers;
}

int Network::parameters() const {
  int count = 0;
  for (const PlacedLayer& placed : layers_) count += placed.weights.count + placed.biases.count;
  return count;
}

std::int64_t Network::multiply_adds() const {
  std::int64_t count = 0;
  for (const PlacedLayer& placed : layers_) {
    if (!placed.layer.has_weights()) continue;
    count += std::int64_t{placed.weights.count} * placed.window.output.pixels();
  }
  return count;
}

std::vector<float> initial_values(const Network& network, std::uint64_t seed) {
  std::vector<float> storage(network.value_count());
  const std::span<float> values = storage;
  // Only weighted layers are counted, so adding dropout or an activation keeps the same weights.
  std::uint32_t weighted = 0;
  for (const PlacedLayer& placed : network.layers()) {
    const std::span<float> weights = placed.weights.of(values);
    if (placed.layer.has_weights()) {
      // A variance of 1 / fan-in gives a neuron's sum the size of its inputs.
      const auto bound = static_cast<float>(std::sqrt(3.0 / fan_in(placed)));
      const RandomStream random(seed, Purpose::weights, 0, weighted++);
      for (std::uint32_t i = 0; i < weights.size(); ++i) weights[i] = bound * random.symmetric(i);
    } else {
      std::ranges::fill(weights, 1.0f);
      std::ranges::fill(placed.running_variance.of(values), 1.0f);
    }
  }
  return storage;
}

}  // namespace digitlab
