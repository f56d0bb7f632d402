#include "host/dataset/classes.hpp"

#include <algorithm>
#include <charconv>
#include <map>
#include <set>
#include <tuple>

#include <fmt/ranges.h>

#include "host/support/error.hpp"
#include "kernels/math/loss.hpp"

namespace digitlab {
namespace {

std::tuple<bool, std::int64_t, std::string_view> sort_key(const std::string& name) {
  std::int64_t number = 0;
  const char* end = name.data() + name.size();
  const bool is_number = std::from_chars(name.data(), end, number).ptr == end;
  return {!is_number, is_number ? number : 0, name};
}

std::string first_few(const ClassNames& classes) {
  const std::size_t shown = std::min<std::size_t>(classes.size(), 10);
  return fmt::format("{}{}", fmt::join(std::span(classes).first(shown), ", "),
                     shown < classes.size() ? ", ..." : "");
}

}  // namespace

void sort_classes(ClassNames& classes) { std::ranges::sort(classes, {}, sort_key); }

ClassNames missing_from(const ClassNames& known, const ClassNames& classes) {
  const std::set<std::string_view> lookup(known.begin(), known.end());
  ClassNames missing = classes;
  std::erase_if(missing, [&](const std::string& name) { return lookup.contains(name); });
  return missing;
}

bool is_numbering(const ClassNames& classes) {
  for (std::size_t i = 0; i < classes.size(); ++i) {
    if (classes[i] != std::to_string(i)) return false;
  }
  return true;
}

void relabel(Samples& samples, const std::string& name, const ClassNames& from,
             const ClassNames& to) {
  if (from == to) return;
  std::map<std::string_view, std::int32_t> positions;
  for (std::size_t i = 0; i < to.size(); ++i) positions.emplace(to[i], i);
  for (std::int32_t& label : samples.labels) {
    if (label == kNoClass) continue;
    const auto found = positions.find(from[label]);
    if (found == positions.end()) {
      throw Error("{} has classes that the model is not trained on: {}. Its own are {}", name,
                  first_few(missing_from(to, from)), first_few(to));
    }
    label = found->second;
  }
}

}  // namespace digitlab
