#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "kernels/math/activation.hpp"

namespace digitlab {

enum class LayerKind {
  convolution,
  dense,
  batch_norm,
  dropout,
  max_pool,
  average_pool,
  activation
};

// The rows and columns added around a picture.
struct Padding {
  int before = 0;  // above, and to the left
  int below = 0;
  int right = 0;

  bool operator==(const Padding&) const = default;
};

// A layer as the user writes it, before its shapes are known.
struct Layer {
  LayerKind kind = LayerKind::dense;
  int units = 0;      // convolution: filters; dense: outputs
  int size = 0;       // convolution and pooling: the window's side
  int stride = 1;     // convolution and pooling
  bool same = false;  // convolution and pooling: pads (size - 1) / 2 before and size / 2 after
  float rate = 0.0f;  // dropout
  ActivationKind activation = ActivationKind::identity;
  float leak = kLeakySlope;     // leaky ReLU: the slope below zero
  Padding pad;                  // convolution and pooling, unless `same`
  bool averages_zeros = false;  // average pooling: the padding counts, as zeros

  Padding padding() const { return same ? Padding{(size - 1) / 2, size / 2, size / 2} : pad; }
  bool pools() const { return kind == LayerKind::max_pool || kind == LayerKind::average_pool; }
  bool has_weights() const { return kind == LayerKind::convolution || kind == LayerKind::dense; }
  bool operator==(const Layer&) const = default;
};

// "conv 32 5 stride 2 same", and lists of such with commas between. A mistake is a UsageError.
Layer parse_layer(std::string_view text);
std::vector<Layer> parse_layers(std::string_view text);
std::string to_string(const Layer& layer);
std::string to_string(std::span<const Layer> layers);

// The name of each ActivationKind, in its order.
const std::vector<std::string>& activation_names();

}  // namespace digitlab
