#pragma once

#include <cstddef>
#include <new>
#include <type_traits>
#include <vector>

#include "kernels/math/bfloat16.hpp"
#include "kernels/view.hpp"

namespace digitlab::cpu {

inline constexpr std::align_val_t kCacheLine{64};
inline constexpr int kFloatsPerLine = 16;

// A vector load that straddles two cache lines costs double.
template <class Value>
struct LineAllocator {
  using value_type = Value;

  Value* allocate(std::size_t count) {
    return static_cast<Value*>(::operator new(count * sizeof(Value), kCacheLine));
  }
  void deallocate(Value* values, std::size_t /*count*/) { ::operator delete(values, kCacheLine); }
  bool operator==(const LineAllocator&) const = default;
};

using Floats = std::vector<float, LineAllocator<float>>;

// Calls body(values), with the view's values as a pointer to their own type.
template <class Body>
void with_elements(View view, const Body& body) {
  if (view.format == Format::bf16) {
    body(view.as<BFloat16>());
  } else {
    body(view.as<float>());
  }
}

// Kernels compute on short runs of floats that stay in the first-level cache. These two move such
// a run from and to a tensor of either format.
inline void load(View view, std::size_t first, int count, float* __restrict values) {
  with_elements(view, [=](const auto* elements) {
    for (int i = 0; i < count; ++i) values[i] = widen(elements[first + i]);
  });
}

inline void store(const float* __restrict values, int count, View view, std::size_t first) {
  with_elements(view, [=]<class Element>(Element* elements) {
    for (int i = 0; i < count; ++i) elements[first + i] = narrow<Element>(values[i]);
  });
}

// Calls body(constant) with `value`, one of Choices, as a compile-time constant. A formula's switch
// on it then vanishes from the loop in `body`.
template <auto... Choices, class Value, class Body>
void with_constant(Value value, const Body& body) {
  ((value == Choices ? body(std::integral_constant<Value, Choices>{}) : void()), ...);
}

}  // namespace digitlab::cpu
