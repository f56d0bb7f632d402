#pragma once

#include <string>

#include "viewer/train/focus.hpp"
#include "viewer/widgets/rect.hpp"

namespace digitlab::viewer {

// The card of the models, with each one's name, switch and progress.
float model_list_height(const Workspace& workspace);
void show_model_list(Rect area, Workspace& workspace, Focus& focus);

// Such as "paused at step 120".
std::string state_in_words(const Slot& slot);

}  // namespace digitlab::viewer
