#pragma once

#include <span>
#include <vector>

#include "host/runtime/cuda/footprint.hpp"

namespace digitlab::cuda {

// How many operations of a plan may run side by side.
inline constexpr int kBranches = 3;

struct Placement {
  int branch = 0;
  std::vector<int> waits_for;  // operations on other branches, by their place in the plan
};

// Spreads a plan over parallel branches, with the same effect as running it in order: an operation
// follows every earlier one that writes what it uses, or uses what it writes. Nothing in the
// backward pass waits for a weight gradient, so those come off the critical path.
std::vector<Placement> place_on_branches(std::span<const Footprint> footprints);

}  // namespace digitlab::cuda
