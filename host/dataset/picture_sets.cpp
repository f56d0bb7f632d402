#include "host/dataset/picture_sets.hpp"

#include <algorithm>
#include <numeric>

#include "host/dataset/limits.hpp"
#include "host/support/error.hpp"

namespace digitlab {

void require_room_for(std::size_t samples, Shape shape, const std::filesystem::path& source) {
  const std::size_t most = kMostValues / shape.size();
  if (samples > most)
    throw Error("{} has {} samples, and the limit is {}", source.string(), samples, most);
}

ClassNames distinct_classes(ClassNames labels, const std::filesystem::path& source) {
  sort_classes(labels);
  labels.erase(std::ranges::unique(labels).begin(), labels.end());
  if (labels.size() > kMostClasses) {
    throw Error("{} has {} classes, and the limit is {}", source.string(), labels.size(),
                kMostClasses);
  }
  return labels;
}

std::vector<std::int32_t> class_indices(const ClassNames& labels, const ClassNames& classes) {
  Samples samples{.labels = std::vector<std::int32_t>(labels.size())};
  std::iota(samples.labels.begin(), samples.labels.end(), 0);
  relabel(samples, "", labels, classes);
  return std::move(samples.labels);
}

}  // namespace digitlab
