#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include <gtest/gtest.h>

// The reference computes every operation in fp64, straight from its definition. It shares no
// formula with the back ends: of kernels/math it takes only the settings and the random numbers.

namespace digitlab::reference {

using Values = std::vector<double>;

// Uniform within `spread` of `mean`. The same seed gives the same values.
Values random_values(std::size_t count, std::uint64_t seed, double spread = 1.0, double mean = 0.0);

Values times(const Values& left, const Values& right);
Values scaled(Values values, double factor);
Values plus(const Values& left, const Values& right);
double dot(const Values& left, const Values& right);
double largest_magnitude(const Values& values);

// Every value is within absolute + relative * |expected| of its counterpart. A NaN never is.
testing::AssertionResult close(const Values& actual, const Values& expected, double absolute,
                               double relative = 0.0);

}  // namespace digitlab::reference
