#include "host/train/learning_curve.hpp"

#include <iterator>

#include <fmt/format.h>

#include "host/support/csv_cell.hpp"

namespace digitlab {
namespace {

CurvePoint joined(const CurvePoint& earlier, CurvePoint later) {
  later.score += earlier.score;
  return later;
}

}  // namespace

void Curve::add(const CurvePoint& measurement) {
  if (measurements_++ % per_point_ != 0) {
    points_.back() = joined(points_.back(), measurement);
    return;
  }
  if (points_.size() == kMostPoints) {
    for (std::size_t i = 0; i < kMostPoints / 2; ++i) {
      points_[i] = joined(points_[2 * i], points_[2 * i + 1]);
    }
    points_.resize(kMostPoints / 2);
    per_point_ *= 2;
  }
  points_.push_back(measurement);
}

std::string curves_csv(std::span<const LearningCurves> runs) {
  std::string csv = "run,seed,split,step,epoch,seconds,loss,accuracy\n";
  for (const LearningCurves& run : runs) {
    const std::string name = text_cell(run.name);
    const auto append = [&](const Curve& curve, std::string_view split) {
      for (const CurvePoint& point : curve.points()) {
        fmt::format_to(std::back_inserter(csv), "{},{},{},{},{:.6g},{:.6f},{:.6g},{:.6g}\n", name,
                       run.seed, split, point.step,
                       static_cast<double>(point.step) / run.steps_per_epoch, point.seconds,
                       point.score.loss(), point.score.accuracy());
      }
    };
    append(run.training, "train");
    append(run.held_out, run.held_out_name);
  }
  return csv;
}

}  // namespace digitlab
