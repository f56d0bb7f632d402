#pragma once

#include <string>
#include <vector>

#include "host/support/stopwatch.hpp"

namespace digitlab::viewer {

// What --timings prints. It keeps the latest few thousand frames.
class FrameTimings {
 public:
  void begin_frame() { frame_ = {}; }
  void end_drawing() { drawing_ = frame_.seconds(); }
  void end_frame();

  std::string report() const;

 private:
  Stopwatch since_start_;
  Stopwatch frame_;
  double drawing_ = 0.0;
  double first_frame_ = 0.0;
  std::size_t frames_ = 0;
  std::vector<double> drawing_times_;  // until all of a frame's GL commands are issued
  std::vector<double> frame_times_;    // until it is on the screen
};

}  // namespace digitlab::viewer
