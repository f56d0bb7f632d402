#pragma once

#include <bit>
#include <cstdint>

namespace digitlab {

// The upper half of a float. Conversion is integer arithmetic, which vectorises everywhere.
enum class BFloat16 : std::uint16_t {};

inline float widen(float value) { return value; }
inline float widen(std::uint8_t value) { return value; }
inline float widen(BFloat16 value) {
  return std::bit_cast<float>(static_cast<std::uint32_t>(value) << 16);
}

template <class Element>
Element narrow(float value) {
  return value;
}

// Rounds to the nearest, and ties to even.
template <>
inline BFloat16 narrow<BFloat16>(float value) {
  const auto bits = std::bit_cast<std::uint32_t>(value);
  return static_cast<BFloat16>((bits + 0x7FFFU + ((bits >> 16) & 1U)) >> 16);
}

}  // namespace digitlab
