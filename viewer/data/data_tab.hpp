#pragma once

#include "viewer/shell/tab.hpp"

namespace digitlab::viewer {

// Browse a set and a model's mistakes on it, or teach a model one's own handwriting.
std::unique_ptr<Tab> make_data_tab(App& app);

}  // namespace digitlab::viewer
