#pragma once

#include <functional>
#include <vector>

#include "host/bench/report.hpp"

namespace digitlab::bench {

// Of one or more times. Percentiles are interpolated between neighbours.
Timing timing_of(std::vector<double> times);

// Microseconds that one call takes.
double time_once(const std::function<void()>& work);

// Times calls one by one for about `seconds`, and at least three. Untimed calls come first, for a
// quarter as long, unless one call is known to take longer than that.
Timing time_repeatedly(const std::function<void()>& work, double seconds,
                       double known_microseconds = 0.0);

}  // namespace digitlab::bench
