#pragma once

#include "host/insight/dissection.hpp"
#include "viewer/network/navigation.hpp"
#include "viewer/shell/settings.hpp"

namespace digitlab::viewer {

// What the network view shows, with the keys for it. Those that do not fit are left to their keys.
void show_view_controls(Rect row, Dissection& dissection, Navigation& navigation,
                        Settings& settings);

// The legend, and what the user can do or has switched off.
void show_view_footer(Rect row, Dissection& dissection);

}  // namespace digitlab::viewer
