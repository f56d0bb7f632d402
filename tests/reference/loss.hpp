#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "kernels/math/loss.hpp"
#include "tests/reference/values.hpp"

namespace digitlab::reference {

// Every pair of output function and loss that a recipe may have.
std::vector<Objective> every_objective(float label_smoothing);

struct Score {
  double loss = 0.0;  // summed over the classes, averaged over the samples
  int correct = 0;
  Values logit_gradient;
};

Score score(const Objective& objective, const Values& logits, std::span<const std::int32_t> labels);

}  // namespace digitlab::reference
