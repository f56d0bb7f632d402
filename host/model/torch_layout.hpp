#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "host/model/network.hpp"

namespace digitlab {

// A slice of a network's values as PyTorch names and orders it. Where this program keeps
// [rows][pixels][channels], PyTorch keeps [rows][channels][pixels].
struct TorchTensor {
  std::string name;  // "3.weight"
  std::vector<std::int64_t> shape;
  Slice slice;
  int pixels = 1;
  int channels = 1;

  std::vector<float> take_from(std::span<const float> values) const;
  void put_into(std::span<float> values, std::span<const float> tensor) const;
};

// The state_dict of an nn.Sequential with these layers and a Flatten before the first dense one.
std::vector<TorchTensor> torch_tensors(const Network& network);

}  // namespace digitlab
