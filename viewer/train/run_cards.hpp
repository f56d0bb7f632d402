#pragma once

#include "viewer/gl/image.hpp"
#include "viewer/train/focus.hpp"

// The cards that show one model's run from the inside.

namespace digitlab::viewer {

class FirstLayerCard {
 public:
  void show(Rect area, const Slot& slot, const Focus& focus);

 private:
  Image image_;
  std::shared_ptr<const std::vector<float>> values_;  // those in the image
  ImVec2 room_;
};

void show_gradient_card(Rect area, const Slot& slot);
void show_log_card(Rect area, const Slot& slot);

}  // namespace digitlab::viewer
