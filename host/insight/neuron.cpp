#include "host/insight/neuron.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "host/ink/normalize.hpp"
#include "host/insight/blocks.hpp"
#include "host/insight/ranking.hpp"
#include "host/train/probe.hpp"

namespace digitlab {
namespace {

constexpr int kTermsNamed = 4;

// The inputs of the pixels in `box`, padding included.
Box window_over(const Window& window, const Box& box) {
  const auto extent = [&](int pixels) { return (pixels - 1) * window.stride + window.size; };
  return {box.x * window.stride - window.padding, box.y * window.stride - window.padding,
          extent(box.width), extent(box.height)};
}

Box clipped(const Box& box, Shape shape) {
  const int x = std::max(box.x, 0);
  const int y = std::max(box.y, 0);
  return {x, y, std::min(box.right(), shape.width) - x, std::min(box.bottom(), shape.height) - y};
}

// A convolution sees every channel under its window, and a pool only its own.
void gather_window(const PlacedLayer& placed, Position position, std::span<const float> level,
                   NeuronSum& sum) {
  const Window& window = placed.window;
  const bool pools = !placed.layer.has_weights();
  const Box box = window_over(window, {position.x, position.y, 1, 1});
  sum.shape = {window.size, window.size, pools ? 1 : window.input.channels};
  for (int tap = 0; tap < sum.shape.size(); ++tap) {
    const Position offset = position_of(tap, sum.shape);
    const Position input{box.y + offset.y, box.x + offset.x,
                         pools ? position.channel : offset.channel};
    const bool inside = input.y >= 0 && input.y < window.input.height && input.x >= 0 &&
                        input.x < window.input.width;
    sum.inputs.push_back(inside ? level[index_of(input, window.input)] : 0.0f);
  }
}

void weigh(const Model& model, const PlacedLayer& placed, int unit, NeuronSum& sum) {
  const std::span values(model.values);
  const auto weights =
      placed.weights.of(values).subspan(unit * sum.inputs.size(), sum.inputs.size());
  sum.weights.assign(weights.begin(), weights.end());
  if (placed.biases.count > 0) sum.bias = placed.biases.of(values)[unit];

  std::vector<float> products(weights.size());
  std::ranges::transform(sum.inputs, weights, products.begin(), std::multiplies());
  sum.strongest = largest_magnitudes(products, kTermsNamed);
  for (const int named : sum.strongest) products[named] = 0.0f;
  sum.rest = static_cast<float>(std::accumulate(products.begin(), products.end(), 0.0));
}

}  // namespace

Shape level_shape(const Network& network, int level) {
  return level == 0 ? network.input() : network.layers().at(level - 1).window.output;
}

int source_layer(const Network& network, int level) {
  int layer = level - 1;
  while (layer >= 0 && acts_in_place(network.layers()[layer].layer)) --layer;
  return layer;
}

Box receptive_field(const Network& network, Neuron neuron, int level) {
  const Position position = position_of(neuron.index, level_shape(network, neuron.level));
  Box field{position.x, position.y, 1, 1};
  for (int layer = neuron.level - 1; layer >= level; --layer) {
    const PlacedLayer& placed = network.layers()[layer];
    const Shape input = placed.window.input;
    if (placed.layer.kind == LayerKind::dense) {
      field = {0, 0, input.width, input.height};
    } else if (!acts_in_place(placed.layer)) {
      field = clipped(window_over(placed.window, field), input);
    }
  }
  return field;
}

NeuronSum neuron_sum(const Model& model, const Probe& probe, Neuron neuron) {
  const std::vector<PlacedLayer>& layers = model.network.layers();
  const int source = source_layer(model.network, neuron.level);
  NeuronSum sum;
  for (int level = source + 1; level <= neuron.level; ++level) {
    // Dropout does nothing outside training.
    if (level > 0 && level < neuron.level && layers[level - 1].layer.kind == LayerKind::dropout) {
      continue;
    }
    sum.steps.push_back({level == 0 ? "input" : to_string(layers[level - 1].layer),
                         probe.activations({probe.level(level).offset + neuron.index, 1})[0]});
  }
  if (source < 0) return sum;

  const PlacedLayer& placed = layers[source];
  const Position position = position_of(neuron.index, placed.window.output);
  std::vector<float> level = probe.activations(probe.level(source));
  if (placed.layer.kind == LayerKind::dense) {
    const Shape input = placed.window.input;
    const bool sees_picture = source_layer(model.network, source) < 0 && is_picture(input);
    sum.shape = sees_picture ? picture_shape(input) : input;
    sum.inputs = std::move(level);
  } else {
    gather_window(placed, position, level, sum);
  }
  if (placed.layer.has_weights()) weigh(model, placed, position.channel, sum);
  return sum;
}

}  // namespace digitlab
