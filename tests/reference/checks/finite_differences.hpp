#pragma once

#include <functional>

#include "tests/reference/values.hpp"

namespace digitlab::reference {

// Whether `gradient` is the slope of `function` by each entry of `values`, which it reads.
inline testing::AssertionResult is_gradient(const Values& gradient, Values& values,
                                            const std::function<double()>& function) {
  constexpr double kStep = 1e-6;
  Values differences;
  for (double& value : values) {
    const double original = value;
    value = original + kStep;
    const double above = function();
    value = original - kStep;
    const double below = function();
    value = original;
    differences.push_back((above - below) / (2 * kStep));
  }
  return close(gradient, differences, 1e-7, 1e-6);
}

}  // namespace digitlab::reference
