#pragma once

#include <span>

#include "viewer/shell/tab.hpp"

namespace digitlab::viewer {

// The chosen tab's shortcuts and the window's own. Call it in every frame; `open` brings it up.
void show_help_overlay(bool open, std::span<const Shortcut> tab_shortcuts);

}  // namespace digitlab::viewer
