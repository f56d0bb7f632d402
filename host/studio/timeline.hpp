#pragma once

#include <cstdint>
#include <memory>
#include <vector>

namespace digitlab {

struct Snapshot {
  std::int64_t step = 0;
  double seconds = 0.0;
  std::shared_ptr<const std::vector<float>> values;
};

// A run's weights at a bounded number of moments. A network changes most at first, so each moment
// is a fixed factor later than the one before. Copies share their values.
class Timeline {
 public:
  static constexpr std::size_t kMostSnapshots = 64;
  static constexpr std::size_t kMostBytes = std::size_t{64} << 20;  // but three are always kept

  Timeline() = default;
  Timeline(Snapshot first, std::int64_t last_step);

  // The newest is always there. It stays only if it is the first at or after next_moment().
  void add(Snapshot snapshot);
  std::int64_t next_moment() const { return next_moment_; }

  const std::vector<Snapshot>& snapshots() const { return snapshots_; }

  // The place of the last snapshot that is no later than `step`, or else of the first.
  std::size_t place_at(std::int64_t step) const;

 private:
  std::vector<Snapshot> snapshots_;
  std::size_t kept_ = 0;
  std::int64_t next_moment_ = 0;
  double growth_ = 1.0;
};

}  // namespace digitlab
