#include "host/support/suggest.hpp"

#include <algorithm>
#include <numeric>
#include <vector>

#include <fmt/ranges.h>

#include "host/support/words.hpp"

namespace digitlab {
namespace {

// Insertions, deletions, replacements and swaps of neighbours that turn one word into the other.
std::size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<std::size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  std::vector<std::size_t> above = row;
  std::vector<std::size_t> two_above = row;
  for (std::size_t i = 1; i <= from.size(); ++i) {
    two_above.swap(above);
    above.swap(row);
    row[0] = i;
    for (std::size_t j = 1; j <= to.size(); ++j) {
      const std::size_t replaced = above[j - 1] + (from[i - 1] == to[j - 1] ? 0 : 1);
      row[j] = std::min({above[j] + 1, row[j - 1] + 1, replaced});
      if (i > 1 && j > 1 && from[i - 1] == to[j - 2] && from[i - 2] == to[j - 1]) {
        row[j] = std::min(row[j], two_above[j - 2] + 1);
      }
    }
  }
  return row.back();
}

// "smoothing" is a part of "label-smoothing", and "conv" of "convolution".
bool overlap(std::string_view a, std::string_view b) {
  return std::min(a.size(), b.size()) >= 3 &&
         (a.find(b) != std::string_view::npos || b.find(a) != std::string_view::npos);
}

}  // namespace

std::string nearest_name(std::string_view word, std::span<const std::string> names) {
  constexpr std::size_t kLongestWord = 100;
  const std::string typed = canonical_name(word.substr(0, kLongestWord));
  std::string nearest;
  std::size_t least = std::string::npos;
  for (const std::string& name : names) {
    const std::string known = canonical_name(name);
    const std::size_t distance = edit_distance(typed, known);
    const bool close = 3 * distance <= std::max(typed.size(), known.size()) + 1;
    if (distance < least && (close || overlap(typed, known))) {
      nearest = name;
      least = distance;
    }
  }
  return nearest;
}

std::string suggestion(std::string_view word, std::span<const std::string> names) {
  const std::string nearest = nearest_name(word, names);
  return nearest.empty() ? fmt::format("choose from {}", fmt::join(names, ", "))
                         : fmt::format("did you mean '{}'?", nearest);
}

}  // namespace digitlab
