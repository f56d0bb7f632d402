#pragma once

#include <optional>
#include <span>

namespace digitlab {

struct Spread {
  double mean = 0.0;
  std::optional<double> deviation;  // of the sample, over n - 1; none for a single value
};

Spread spread_of(std::span<const double> values);

// The chance that Student's t with `freedom` degrees lies further from zero than `t`.
double two_sided_p(double t, int freedom);

// The p-value of a paired t-test on two or more differences. They come in steps of `resolution`,
// so a deviation below that is taken as that: a few equal differences prove nothing.
double paired_p(std::span<const double> differences, double resolution);

}  // namespace digitlab
