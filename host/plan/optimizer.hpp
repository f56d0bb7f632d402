#pragma once

#include <map>
#include <string>

#include "host/model/recipe.hpp"
#include "host/plan/parameters.hpp"

namespace digitlab {

// The end of a training step, and what it remembers from one step to the next.
struct OptimizerPlan {
  Plan operations;
  std::map<std::string, float*> moments;  // by name; each has Network::trainable_end() floats
  float* average = nullptr;               // as long, if the recipe keeps a moving average
};

struct StepSetting {
  Schedule schedule;
  const Clock* clock = nullptr;
  float gradient_scale = 1.0f;
};

OptimizerPlan plan_optimizer(const Recipe& recipe, const Network& network,
                             const Parameters& parameters, const StepSetting& setting,
                             Arena& arena);

Schedule schedule_of(const Recipe& recipe, int steps_per_epoch);

}  // namespace digitlab
