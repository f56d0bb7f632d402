#pragma once

#include <string_view>

namespace digitlab {

// How long work talks to the terminal or window that started it. This base stays silent.
class Reporter {
 public:
  virtual ~Reporter() = default;

  virtual void note(std::string_view /*line*/) {}

  // A `fraction` of 1 ends the task.
  virtual void progress(std::string_view /*task*/, double /*fraction*/,
                        std::string_view /*detail*/) {}

  // True once the user has asked to stop.
  virtual bool stop_requested() { return false; }
};

}  // namespace digitlab
