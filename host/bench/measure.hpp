#pragma once

#include "host/bench/request.hpp"
#include "host/bench/workload.hpp"

namespace digitlab::bench {

// Times one cell, with the same plans that training and inference run.
Result measure(Backend& backend, Workload& workload, const PlannedCell& planned,
               const Request& request);

// The GFLOP/s of a large matrix product: about the most that any step could reach.
double measure_peak(Backend& backend, Format format, double seconds);

}  // namespace digitlab::bench
