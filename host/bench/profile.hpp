#pragma once

#include <vector>

#include "host/bench/report.hpp"
#include "host/model/network.hpp"

namespace digitlab::bench {

// An entry for each operation of one of the network's plans, not yet timed.
std::vector<OperationTime> name_operations(const Plan& plan, const Network& network);

// Compiles each operation alone, and times them in the plan's order for about `seconds`. Neighbours
// with the same name, such as Muon's products, share an entry. What a back end gains by fusing
// or overlapping operations is lost here, so the entries may add up to more than a step.
std::vector<OperationTime> profile(Backend& backend, const Plan& plan, const Network& network,
                                   double seconds);

}  // namespace digitlab::bench
