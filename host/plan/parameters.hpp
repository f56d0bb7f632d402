#pragma once

#include <span>

#include "host/model/network.hpp"
#include "host/plan/arena.hpp"

namespace digitlab {

// A network's flat buffers on the device. A Slice means the same in each.
struct Parameters {
  Parameters(Arena& arena, const Network& network, Format format)
      : values(arena.allocate(network.value_count(), Format::f32).as<float>()),
        narrow_values(format == Format::f32 ? View{}
                                            : arena.allocate(network.value_count(), format)) {}

  void write(const Arena& arena, std::span<const float> new_values) const {
    arena.write({values}, new_values);
    if (narrow_values) arena.write(narrow_values, new_values);
  }

  // What the products multiply by.
  View operands() const { return narrow_values ? narrow_values : View{values}; }

  float* values;
  View narrow_values;          // in mixed precision only
  float* gradients = nullptr;  // in training only
};

}  // namespace digitlab
