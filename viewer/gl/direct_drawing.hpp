#pragma once

#include <functional>

#include "viewer/widgets/rect.hpp"

namespace digitlab::viewer::gl {

// Has `draw` called when the frame is rendered, at this point among Dear ImGui's own drawing, with
// the viewport on `area`. It may change any GL state but the framebuffer.
void draw_directly(Rect area, std::function<void()> draw);

}  // namespace digitlab::viewer::gl
