#include "host/model/torch_layout.hpp"

#include <fmt/format.h>

namespace digitlab {
namespace {

// Transposes each of the rows x columns matrices that lie back to back in `from`.
void transpose_each(std::span<const float> from, std::span<float> to, int rows, int columns) {
  const int size = rows * columns;
  for (std::size_t start = 0; start < from.size(); start += size) {
    for (int row = 0; row < rows; ++row) {
      for (int column = 0; column < columns; ++column) {
        to[start + column * rows + row] = from[start + row * columns + column];
      }
    }
  }
}

TorchTensor weights_of(const PlacedLayer& placed, std::string name) {
  const Shape input = placed.window.input;
  const int units = placed.layer.units;
  const int size = placed.layer.size;
  if (placed.layer.kind == LayerKind::dense) {
    return {std::move(name), {units, input.size()}, placed.weights, input.pixels(), input.channels};
  }
  return {std::move(name),
          {units, input.channels, size, size},
          placed.weights,
          size * size,
          input.channels};
}

}  // namespace

std::vector<float> TorchTensor::take_from(std::span<const float> values) const {
  std::vector<float> tensor(slice.count);
  transpose_each(slice.of(values), tensor, pixels, channels);
  return tensor;
}

void TorchTensor::put_into(std::span<float> values, std::span<const float> tensor) const {
  transpose_each(tensor, slice.of(values), channels, pixels);
}

std::vector<TorchTensor> torch_tensors(const Network& network) {
  std::vector<TorchTensor> tensors;
  int position = 0;
  bool flattened = false;
  for (const PlacedLayer& placed : network.layers()) {
    flattened = flattened || placed.layer.kind == LayerKind::dense;
    const std::string prefix = fmt::format("{}.", position++ + (flattened ? 1 : 0));
    const auto add_list = [&](const char* name, Slice slice) {
      if (slice.count > 0) tensors.push_back({prefix + name, {slice.count}, slice});
    };
    if (placed.layer.has_weights()) {
      tensors.push_back(weights_of(placed, prefix + "weight"));
    } else {
      add_list("weight", placed.weights);
    }
    add_list("bias", placed.biases);
    add_list("running_mean", placed.running_mean);
    add_list("running_var", placed.running_variance);
  }
  return tensors;
}

}  // namespace digitlab
