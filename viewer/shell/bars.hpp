#pragma once

#include "viewer/shell/app.hpp"

namespace digitlab::viewer {

// The name, the tabs and the window's own switches, with their keys. True asks for the help.
bool show_header(App& app, Rect area);

// The device, the way in which activations reach the screen, and the time of an inference.
void show_status_bar(const App& app, Rect area);

}  // namespace digitlab::viewer
