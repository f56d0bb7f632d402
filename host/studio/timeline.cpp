#include "host/studio/timeline.hpp"

#include <algorithm>
#include <cmath>

namespace digitlab {

Timeline::Timeline(Snapshot first, std::int64_t last_step) {
  const std::size_t bytes = first.values->size() * sizeof(float);
  const std::size_t room = std::clamp<std::size_t>(kMostBytes / bytes, 3, kMostSnapshots);
  // Room is left for the first, for the one a step after it, and for the newest.
  const auto steps = static_cast<double>(last_step - first.step);
  growth_ = std::pow(steps + 1, 1.0 / static_cast<double>(room - 2));
  add(std::move(first));
}

void Timeline::add(Snapshot snapshot) {
  if (!snapshots_.empty() && snapshot.step <= snapshots_.back().step) return;
  snapshots_.resize(kept_);
  snapshots_.push_back(std::move(snapshot));
  const std::int64_t step = snapshots_.back().step;
  if (step < next_moment_) return;
  ++kept_;
  const auto taken = static_cast<double>(step - snapshots_.front().step);
  next_moment_ = snapshots_.front().step + std::llround(std::floor(taken * growth_)) + 1;
}

std::size_t Timeline::place_at(std::int64_t step) const {
  const auto later = std::ranges::upper_bound(snapshots_, step, {}, &Snapshot::step);
  return later == snapshots_.begin() ? 0 : later - snapshots_.begin() - 1;
}

}  // namespace digitlab
