#include "host/bench/timing.hpp"

#include <algorithm>
#include <cmath>

#include "host/support/stopwatch.hpp"

namespace digitlab::bench {

Timing timing_of(std::vector<double> times) {
  std::ranges::sort(times);
  const auto percentile = [&](double fraction) {
    const double position = fraction * static_cast<double>(times.size() - 1);
    const auto below = static_cast<std::size_t>(position);
    return std::lerp(times[below], times[std::min(below + 1, times.size() - 1)], position - below);
  };
  return {percentile(0.5), percentile(0.1), percentile(0.9), static_cast<int>(times.size())};
}

double time_once(const std::function<void()>& work) {
  const Stopwatch watch;
  work();
  return 1e6 * watch.seconds();
}

Timing time_repeatedly(const std::function<void()>& work, double seconds,
                       double known_microseconds) {
  constexpr std::size_t kLeastRuns = 3;
  constexpr std::size_t kMostRuns = 1'000'000;
  const double warm_up = seconds / 4;
  for (const Stopwatch watch; watch.seconds() + known_microseconds / 1e6 < warm_up;) work();

  std::vector<double> times;
  const Stopwatch watch;
  while (times.size() < kLeastRuns || (watch.seconds() < seconds && times.size() < kMostRuns)) {
    times.push_back(time_once(work));
  }
  return timing_of(std::move(times));
}

}  // namespace digitlab::bench
