#pragma once

#include "viewer/shell/tab.hpp"

namespace digitlab::viewer {

// Edit up to four models, train them side by side, and draw for them as they learn.
std::unique_ptr<Tab> make_train_tab(App& app);

}  // namespace digitlab::viewer
