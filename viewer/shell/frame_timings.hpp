#pragma once

#include <string>
#include <vector>

#include "host/support/stopwatch.hpp"

namespace digitlab::viewer {

// What --timings prints. It keeps the latest few thousand frames.
class FrameTimings {
 public:
  void begin_frame() { frame_ = {}; }
  void end_preparation() { preparation_ = frame_.seconds(); }
  void end_frame();

  std::string report() const;

 private:
  Stopwatch since_start_;
  Stopwatch frame_;
  double preparation_ = 0.0;
  double first_frame_ = 0.0;
  std::size_t frames_ = 0;
  std::vector<double> preparation_times_;  // reading, inference and layout
  std::vector<double> frame_times_;        // those and the rendering
};

}  // namespace digitlab::viewer
