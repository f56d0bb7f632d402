#pragma once

#include <cstddef>
#include <limits>

namespace digitlab {

// Kernels count a set's values with an int.
inline constexpr std::size_t kMostValues = std::numeric_limits<int>::max();
inline constexpr std::size_t kMostValuesInSample = std::size_t{1} << 20;
inline constexpr std::size_t kMostClasses = 10'000;

}  // namespace digitlab
