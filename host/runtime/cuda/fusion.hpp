#pragma once

#include <vector>

#include "host/runtime/cuda/task.hpp"

namespace digitlab::cuda {

// Rewrites a plan into tasks with fewer launches and, up to rounding, the same results. What it
// chooses depends on shapes and on the target's limits alone.
std::vector<Task> fuse(const Plan& plan, const FusionTarget& target);

}  // namespace digitlab::cuda
