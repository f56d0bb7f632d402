#include "host/dataset/spiral.hpp"

#include <cmath>
#include <numbers>

#include "host/dataset/limits.hpp"
#include "host/support/error.hpp"
#include "kernels/math/random.hpp"

namespace digitlab {
namespace {

constexpr float kTurn = 2 * std::numbers::pi_v<float>;
constexpr float kWinding = 1.25f * kTurn;
constexpr std::int64_t kMostPoints = 10'000'000;

Samples spiral_points(const SpiralSettings& settings, int split) {
  const RandomStream random(0, Purpose::data, split);
  Samples samples{.shape = {1, 1, 2}};
  for (int i = 0; i < settings.points * settings.classes; ++i) {
    const int arm = i % settings.classes;
    const float radius = 0.05f + 0.95f * random.uniform(2 * i);
    const float angle = kTurn * arm / settings.classes + kWinding * radius +
                        settings.noise * random.bell(2 * i + 1);
    samples.floats.push_back(radius * std::cos(angle));
    samples.floats.push_back(radius * std::sin(angle));
    samples.labels.push_back(arm);
  }
  return samples;
}

}  // namespace

Dataset make_spiral(const SpiralSettings& settings) {
  if (settings.points < 1 || settings.classes < 2 ||
      std::cmp_greater(settings.classes, kMostClasses) ||
      std::int64_t{settings.points} * settings.classes > kMostPoints) {
    throw UsageError("a spiral has 2 to {} classes and up to {} points in all, not {} times {}",
                     kMostClasses, kMostPoints, settings.classes, settings.points);
  }
  Dataset data{.train = spiral_points(settings, 0), .test = spiral_points(settings, 1)};
  for (int arm = 0; arm < settings.classes; ++arm) data.classes.push_back(std::to_string(arm));
  data.columns = {"x", "y"};
  return data;
}

}  // namespace digitlab
