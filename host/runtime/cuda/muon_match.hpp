#pragma once

#include <vector>

#include "host/runtime/cuda/task.hpp"

namespace digitlab::cuda {

// Muon does the same for each matrix in turn: a MuonMomentum, then products. This takes all such
// runs from `index` on in lockstep, so that they share their launches, and moves `index` past them.
std::vector<Task> muon_in_lockstep(const Plan& plan, std::size_t& index);

}  // namespace digitlab::cuda
