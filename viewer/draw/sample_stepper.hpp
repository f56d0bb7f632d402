#pragma once

#include <optional>

#include "viewer/draw/live_model.hpp"

namespace digitlab::viewer {

// The row of controls that leafs through a model's test samples.
class SampleStepper {
 public:
  // Returns a sample when the user has stepped to one and it has been loaded.
  std::optional<ShownSample> show(Rect row, LiveModel& live, const Subject& subject);

 private:
  int index_ = -1;  // of the last sample shown
  std::optional<int> wanted_;
};

}  // namespace digitlab::viewer
