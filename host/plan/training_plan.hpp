#pragma once

#include "host/dataset/samples.hpp"
#include "host/model/model.hpp"
#include "host/plan/optimizer.hpp"
#include "host/plan/stages.hpp"

namespace digitlab {

// Everything that a training step touches on the device, and the operations that make up the step.
class TrainingPlan {
 public:
  // The samples must outlive the plan.
  TrainingPlan(Arena& arena, const Model& model, const Samples& samples, Format format,
               PlanStyle style);

  // Gather, forward, loss, backward, update.
  Plan step(int rows) const;

  const Gather& gather() const { return gather_; }
  const Loss& loss() const { return loss_; }
  const Schedule& schedule() const { return schedule_; }
  const Parameters& parameters() const { return parameters_; }
  const OptimizerPlan& optimizer() const { return optimizer_; }

 private:
  Parameters parameters_;
  std::vector<Stage> stages_;
  Gather gather_;
  Loss loss_;
  Schedule schedule_;
  OptimizerPlan optimizer_;
};

}  // namespace digitlab
