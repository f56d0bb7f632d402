#pragma once

#include "viewer/draw/live_model.hpp"
#include "viewer/gl/image.hpp"

namespace digitlab::viewer {

// The card of the input that the network really gets, with the switch for normalisation.
class InputPanel {
 public:
  // Returns whether the user has changed that switch. It may also move the subject's focus.
  bool show(Rect area, const LiveModel& live, Subject& subject);

 private:
  void draw_input(Rect area, const LiveModel& live);

  Image image_;
};

}  // namespace digitlab::viewer
