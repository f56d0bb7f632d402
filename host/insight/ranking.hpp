#pragma once

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>
#include <span>
#include <vector>

namespace digitlab {

// The indices of the `count` values with the highest scores, highest first; ties go to the earlier.
template <class Score = std::identity>
std::vector<int> largest(std::span<const float> values, int count, Score score = {}) {
  std::vector<int> order(values.size());
  std::iota(order.begin(), order.end(), 0);
  const auto end = order.begin() + std::min<std::ptrdiff_t>(count, std::ssize(order));
  std::ranges::partial_sort(order, end, {},
                            [&](int index) { return std::pair(-score(values[index]), index); });
  order.erase(end, order.end());
  return order;
}

inline std::vector<int> largest_magnitudes(std::span<const float> values, int count) {
  return largest(values, count, [](float value) { return std::abs(value); });
}

}  // namespace digitlab
