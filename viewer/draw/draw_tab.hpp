#pragma once

#include "viewer/shell/tab.hpp"

namespace digitlab::viewer {

// The canvas, what one or two models read on it, and the inside of one of them.
std::unique_ptr<Tab> make_draw_tab(App& app);

}  // namespace digitlab::viewer
