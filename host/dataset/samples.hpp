#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "kernels/math/geometry.hpp"
#include "kernels/view.hpp"

namespace digitlab {

// Samples of one shape, back to back. Pictures are bytes, with ink 255 on 0; other features are
// floats. Only one of the two vectors is in use.
struct Samples {
  Shape shape;
  std::vector<std::uint8_t> bytes;
  std::vector<float> floats;
  std::vector<std::int32_t> labels;  // class indices or kNoClass; empty if unlabelled

  Format format() const { return floats.empty() ? Format::u8 : Format::f32; }
  int count() const { return static_cast<int>((bytes.size() + floats.size()) / shape.size()); }
  std::span<const std::byte> raw() const {
    return floats.empty() ? std::as_bytes(std::span(bytes)) : std::as_bytes(std::span(floats));
  }
};

}  // namespace digitlab
