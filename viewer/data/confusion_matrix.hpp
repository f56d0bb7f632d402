#pragma once

#include <span>
#include <string>
#include <vector>

#include "host/studio/set_study.hpp"
#include "viewer/widgets/rect.hpp"

namespace digitlab::viewer {

// `counts` is [label][guess]. A click on a cell makes `filter` pass its samples alone.
void show_confusion_matrix(Rect area, const std::vector<std::vector<int>>& counts,
                           std::span<const std::string> classes, SampleFilter& filter);

}  // namespace digitlab::viewer
