#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <string_view>

namespace digitlab {

static_assert(std::endian::native == std::endian::little);

inline const std::uint8_t* bytes_of(std::string_view file) {
  return reinterpret_cast<const std::uint8_t*>(file.data());
}

// A little-endian number in a file, or 0 past its end.
template <class Number>
Number field(std::string_view file, std::size_t offset) {
  Number value = 0;
  if (offset + sizeof value <= file.size()) std::memcpy(&value, &file[offset], sizeof value);
  return value;
}

}  // namespace digitlab
