#pragma once

#include <optional>

#include "host/studio/workspace.hpp"
#include "viewer/style/theme.hpp"

namespace digitlab::viewer {

// Which of the models the Train tab shows in detail, and at which moment.
struct Focus {
  std::size_t slot = 0;
  std::optional<std::int64_t> step;  // none for the present

  // Null if the slot has no weights yet.
  const Snapshot* snapshot_of(const Slot& which) const {
    if (!which.record || !which.record->model) return nullptr;
    const Timeline& timeline = which.record->timeline;
    return &timeline.snapshots()[timeline.place_at(step.value_or(kAllSteps))];
  }
};

inline ImU32 color_of(const Slot& slot) { return color::kSeries[slot.color]; }

}  // namespace digitlab::viewer
