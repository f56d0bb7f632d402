#pragma once

#include <span>
#include <string_view>

#include "host/dataset/samples.hpp"
#include "host/model/model.hpp"
#include "host/runtime/devices.hpp"
#include "tests/reference/values.hpp"

namespace digitlab::test {

using reference::Values;

inline constexpr PlanStyle kPlanStyles[] = {PlanStyle::fused, PlanStyle::plain};

// The default recipe with some keys changed: "layers=dense 8, relu; optimizer=sgd".
Recipe recipe_with(std::string_view settings);

// Pictures of noise. They take the classes in turn, and the fifth has none.
Samples noise_samples(Shape shape, int count, int classes);

// Even its biases, gains and running statistics are random, so that none can be mislaid unseen.
Model random_model(const Recipe& recipe, const Samples& samples, int classes);

inline Values widened(std::span<const float> values) { return {values.begin(), values.end()}; }

}  // namespace digitlab::test
