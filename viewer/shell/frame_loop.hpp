#pragma once

#include "host/support/reporter.hpp"
#include "viewer/shell/options.hpp"

namespace digitlab::viewer {

// Opens the window and returns when it closes, or when `terminal` asks to stop.
void run_viewer(const Options& options, Reporter& terminal);

}  // namespace digitlab::viewer
