#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "host/train/evaluation.hpp"

namespace digitlab {

struct CurvePoint {
  std::int64_t step = 0;  // steps done at the last of the measurements that it sums
  double seconds = 0.0;
  Score score;
};

// Measurements in order, in bounded memory: when full, it sums neighbours, two to a point.
class Curve {
 public:
  static constexpr std::size_t kMostPoints = 1024;

  void add(const CurvePoint& measurement);
  const std::vector<CurvePoint>& points() const { return points_; }

 private:
  std::vector<CurvePoint> points_;
  std::int64_t measurements_ = 0;
  std::int64_t per_point_ = 1;
};

struct LearningCurves {
  std::string name;
  std::uint64_t seed = 0;
  int steps_per_epoch = 1;
  Curve training;  // of the batches, as they were trained on
  Curve held_out;
  std::string held_out_name;  // "validation", or "test" for a run with no validation split
};

// The columns are run, seed, split, step, epoch, seconds, loss and accuracy.
std::string curves_csv(std::span<const LearningCurves> runs);

}  // namespace digitlab
