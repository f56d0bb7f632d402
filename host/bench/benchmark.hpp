#pragma once

#include "host/bench/request.hpp"
#include "host/support/reporter.hpp"

namespace digitlab::bench {

// Checks that every setup agrees with the reference, and times the cells of those that do. A cell
// that cannot run, as for want of memory, is left out with its reason. When the reporter asks to
// stop, the report holds what has been measured so far.
Report run_benchmark(const Request& request, Reporter& reporter);

}  // namespace digitlab::bench
