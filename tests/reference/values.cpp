#include "tests/reference/values.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "kernels/math/random.hpp"

namespace digitlab::reference {

Values random_values(std::size_t count, std::uint64_t seed, double spread, double mean) {
  const RandomStream random(seed, Purpose::data, 0);
  Values values(count);
  for (std::size_t i = 0; i < count; ++i) values[i] = mean + spread * random.symmetric(i);
  return values;
}

Values times(const Values& left, const Values& right) {
  Values result = left;
  for (std::size_t i = 0; i < result.size(); ++i) result[i] *= right.at(i);
  return result;
}

Values scaled(Values values, double factor) {
  for (double& value : values) value *= factor;
  return values;
}

Values plus(const Values& left, const Values& right) {
  Values result = left;
  for (std::size_t i = 0; i < result.size(); ++i) result[i] += right.at(i);
  return result;
}

double dot(const Values& left, const Values& right) {
  const Values terms = times(left, right);
  return std::accumulate(terms.begin(), terms.end(), 0.0);
}

double largest_magnitude(const Values& values) {
  double largest = 0.0;
  for (const double value : values) largest = std::max(largest, std::abs(value));
  return largest;
}

testing::AssertionResult close(const Values& actual, const Values& expected, double absolute,
                               double relative) {
  if (actual.size() != expected.size()) {
    return testing::AssertionFailure() << actual.size() << " values, not " << expected.size();
  }
  const auto allowed = [&](std::size_t i) { return absolute + relative * std::abs(expected[i]); };
  std::vector<std::size_t> wrong;
  for (std::size_t i = 0; i < actual.size(); ++i) {
    const double error = std::abs(actual[i] - expected[i]);
    if (!std::isfinite(error) || error > allowed(i)) wrong.push_back(i);
  }
  if (wrong.empty()) return testing::AssertionSuccess();

  auto failure = testing::AssertionFailure();
  failure << wrong.size() << " of " << actual.size() << " values differ:";
  wrong.resize(std::min<std::size_t>(wrong.size(), 4));
  for (const std::size_t i : wrong) {
    failure << "\n  [" << i << "] is " << actual[i] << ", not " << expected[i] << " within "
            << allowed(i);
  }
  return failure;
}

}  // namespace digitlab::reference
