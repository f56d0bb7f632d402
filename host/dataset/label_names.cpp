#include "host/dataset/label_names.hpp"

#include <algorithm>
#include <cctype>
#include <cmath>

#include "host/dataset/limits.hpp"
#include "host/support/error.hpp"

namespace digitlab {

std::string LabelNames::name_in(std::string_view cell) const {
  if (cell.empty()) throw Error("the label is empty");
  if (const std::optional<double> number = dialect_.number(cell)) {
    if (*number != std::round(*number)) {
      throw Error("the label {} is not a class: labels are whole numbers or names", cell);
    }
    return fmt::format("{:.0f}", *number + 0.0);  // the sum has no negative zero
  }
  std::string name(cell);
  const auto doubled_quote = [](char c, char next) { return c == '"' && next == '"'; };
  name.erase(std::ranges::unique(name, doubled_quote).begin(), name.end());
  return name;
}

std::int32_t LabelNames::index_of(std::string_view cell) {
  std::string name = name_in(cell);
  std::string key = name;
  if (key.size() > 1) {
    std::ranges::transform(key, key.begin(), [](unsigned char c) { return std::tolower(c); });
  }
  const auto [entry, is_new] = indices_.emplace(std::move(key), names_.size());
  if (is_new) {
    if (names_.size() == kMostClasses) throw Error("more than {} classes", kMostClasses);
    names_.push_back(std::move(name));
  }
  return entry->second;
}

}  // namespace digitlab
