#pragma once

#include "viewer/shell/tab.hpp"

namespace digitlab::viewer {

// Runs `digitlab bench` for one recipe in the background, and charts what it finds.
std::unique_ptr<Tab> make_bench_tab(App& app);

}  // namespace digitlab::viewer
