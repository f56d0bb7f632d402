#include "host/train/statistics.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

namespace digitlab {

Spread spread_of(std::span<const double> values) {
  const auto count = static_cast<double>(values.size());
  Spread spread{.mean = std::accumulate(values.begin(), values.end(), 0.0) / count};
  double squares = 0.0;
  for (const double value : values) squares += (value - spread.mean) * (value - spread.mean);
  if (count > 1) spread.deviation = std::sqrt(squares / (count - 1));
  return spread;
}

// For whole degrees of freedom, the distribution is a finite series in the cosine of this angle.
double two_sided_p(double t, int freedom) {
  const double angle = std::atan(std::abs(t) / std::sqrt(freedom));
  const double cosine = std::cos(angle);
  const bool odd = freedom % 2 == 1;
  double term = odd ? cosine : 1.0;
  double series = 0.0;
  for (int power = odd ? 1 : 0; power <= freedom - 2; power += 2) {
    series += term;
    term *= cosine * cosine * (power + 1) / (power + 2);
  }
  series *= std::sin(angle);
  return std::max(0.0, 1.0 - (odd ? 2 / std::numbers::pi * (angle + series) : series));
}

double paired_p(std::span<const double> differences, double resolution) {
  const Spread spread = spread_of(differences);
  const auto count = static_cast<int>(differences.size());
  const double deviation = std::max(spread.deviation.value_or(0.0), resolution);
  return two_sided_p(spread.mean * std::sqrt(count) / deviation, count - 1);
}

}  // namespace digitlab
