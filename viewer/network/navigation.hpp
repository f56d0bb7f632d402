#pragma once

#include "viewer/network/layout.hpp"

namespace digitlab::viewer {

// Zoom and pan over a layout, with smooth motion.
class Navigation {
 public:
  // Follows the wheel and drags on the last item, which covers `area`. The camera that it returns
  // leads to the window's coordinates, and keeps the layout in sight.
  Camera update(Rect area, ImVec2 layout_size);

  void reset() { target_zoom_ = 1.0f; }
  bool dragged() const { return dragged_; }  // the press that is held, or has just ended
  bool zoomed() const { return target_zoom_ > 1.0f; }

 private:
  bool dragged_ = false;
  float target_zoom_ = 1.0f;
  float zoom_ = 1.0f;          // on top of what makes the layout fit
  ImVec2 anchor_{0.5f, 0.5f};  // the share of the area that stays put while the zoom changes
  ImVec2 corner_;              // the share of the layout that lies left of and above the area
};

}  // namespace digitlab::viewer
