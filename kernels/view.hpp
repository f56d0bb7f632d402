#pragma once

#include <cstddef>

#include "kernels/math/portable.hpp"

namespace digitlab {

// Mixed precision stores f16 on CUDA and bf16 on the CPU. Sums are always fp32.
enum class Format { f32, f16, bf16, u8 };

constexpr std::size_t size_of(Format format) {
  if (format == Format::f32) return 4;
  return format == Format::u8 ? 1 : 2;
}

// Densely packed values in a back end's memory, aligned to 16 bytes at least. It owns nothing.
struct View {
  void* data = nullptr;
  Format format = Format::f32;

  template <class Element>
  DIGITLAB_FORMULA Element* as() const {
    return static_cast<Element*>(data);
  }
  View from(std::size_t element) const {
    return {as<std::byte>() + element * size_of(format), format};
  }
  DIGITLAB_FORMULA explicit operator bool() const { return data != nullptr; }
};

}  // namespace digitlab
