#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "host/model/layer.hpp"
#include "kernels/math/geometry.hpp"
#include "kernels/math/loss.hpp"

namespace digitlab {

inline constexpr int kMostLayers = 256;
inline constexpr int kMostParameters = 250'000'000;
inline constexpr int kMostNeurons = 16'000'000;  // in one layer

// A run of a network's flat value buffer.
struct Slice {
  int offset = 0;
  int count = 0;

  template <class Value>
  std::span<Value> of(std::span<Value> values) const {
    return values.subspan(offset, count);
  }
};

// A layer with its shapes, and the places of its values. Slices that it has no use for are empty.
struct PlacedLayer {
  Layer layer;
  Window window;  // `input` and `output` hold for every layer
  // Convolution: [filters][size][size][input channels]. Dense: [units][inputs], with the inputs in
  // height, width, channel order. Batch norm: the gains.
  Slice weights;
  Slice biases;
  Slice running_mean;
  Slice running_variance;
};

// A layer's shapes. One that does not fit is a UsageError, which numbers it from `index`.
Window window_of(const Layer& layer, Shape input, std::size_t index);

// Layers with shapes, over one flat buffer of values in this order:
//   hidden weights | first and last layer's weights | biases and gains | running statistics
// Muon takes the first part, regularisation the first two and the optimiser the first three, so
// each is a single run. Slices start at multiples of 64; the gaps hold zeros.
class Network {
 public:
  Network() = default;

  // `layers` includes the last one. Layers that do not fit, or pass a limit, are a UsageError.
  Network(Shape input, std::span<const Layer> layers, OutputFunction output);

  // The hidden layers, and a dense layer with an output for each class.
  static Network classifier(Shape input, std::span<const Layer> hidden, int classes,
                            OutputFunction output);

  const std::vector<PlacedLayer>& layers() const { return layers_; }
  std::vector<Layer> plain_layers() const;
  Shape input() const { return layers_.front().window.input; }
  int classes() const { return layers_.back().window.output.size(); }
  OutputFunction output() const { return output_; }

  int parameters() const;              // trainable values, without the gaps
  std::int64_t multiply_adds() const;  // in one sample's forward pass

  // Where each part of the buffer ends.
  int hidden_weights_end() const { return hidden_weights_end_; }
  int weights_end() const { return weights_end_; }
  int trainable_end() const { return trainable_end_; }
  int value_count() const { return value_count_; }

 private:
  std::vector<PlacedLayer> layers_;
  OutputFunction output_;
  int hidden_weights_end_ = 0;
  int weights_end_ = 0;
  int trainable_end_ = 0;
  int value_count_ = 0;
};

// Random weights, zero biases, and batch norms that change nothing.
std::vector<float> initial_values(const Network& network, std::uint64_t seed);

}  // namespace digitlab
