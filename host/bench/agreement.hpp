#pragma once

#include <vector>

#include "host/bench/workload.hpp"

namespace digitlab::bench {

// What one device makes of a few of a workload's samples.
struct Answers {
  std::vector<float> logits;
  std::vector<float> update;  // what one training step adds to each trainable value
};

Answers answers_of(Backend& backend, const Execution& execution, const Workload& workload,
                   int rows);

Agreement agreement_of(const std::string& recipe, const Setup& setup, const Answers& tried,
                       const Answers& reference);

}  // namespace digitlab::bench
