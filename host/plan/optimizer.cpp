#include "host/plan/optimizer.hpp"

#include <algorithm>
#include <cmath>

#include "host/plan/muon.hpp"

namespace digitlab {
namespace {

// NOLINTBEGIN(bugprone-unchecked-optional-access): with_optimizer_defaults fills every one.
UpdateRule rule_of(const Recipe& recipe) {
  UpdateRule rule{UpdateKind::adam, *recipe.lr, recipe.beta1, *recipe.beta2, *recipe.epsilon};
  switch (recipe.optimizer) {
    case Optimizer::sgd:
    case Optimizer::nesterov:
      rule.beta1 = *recipe.momentum;
      rule.kind = recipe.optimizer == Optimizer::sgd ? UpdateKind::momentum : UpdateKind::nesterov;
      if (rule.beta1 == 0.0f) rule.kind = UpdateKind::sgd;
      break;
    case Optimizer::adagrad: rule.kind = UpdateKind::adagrad; break;
    case Optimizer::rmsprop: rule.kind = UpdateKind::rmsprop; break;
    case Optimizer::amsgrad: rule.kind = UpdateKind::amsgrad; break;
    case Optimizer::muon: rule.rate = recipe.adam_lr; break;
    case Optimizer::adam:
    case Optimizer::adamw: break;
  }
  return rule;
}

// The same update, of the parameters from `first` on.
Update starting_at(Update update, int first) {
  update.count -= first;
  update.regularized -= first;
  update.gradients += first;
  for (float** buffer :
       {&update.values, &update.first, &update.second, &update.largest_second, &update.average}) {
    if (*buffer) *buffer += first;
  }
  if (update.narrow_values) update.narrow_values = update.narrow_values.from(first);
  return update;
}

// Muon turns the hidden weights' gradients into their steps, which plain descent then takes. Its
// momentum lives where Adam's first moment would.
void append_hidden_update(Plan& plan, Update update, const Recipe& recipe, const Network& network,
                          const Parameters& parameters, Arena& arena) {
  for (const PlacedLayer& placed : network.layers()) {
    const Slice weights = placed.weights;
    if (!placed.layer.has_weights() || weights.offset >= network.hidden_weights_end()) continue;
    const MuonMomentum start{.beta = *recipe.momentum,
                             .gradient_unscale = update.gradient_unscale,
                             .gradient = parameters.gradients + weights.offset,
                             .momentum = update.first + weights.offset};
    append_muon(plan, start, placed.layer.units, weights.count / placed.layer.units,
                recipe.muon_steps, parameters.operands().format, arena);
  }
  update.count = update.regularized = network.hidden_weights_end();
  update.rule = {.kind = UpdateKind::sgd, .rate = *recipe.lr};
  update.gradient_unscale = 1.0f;
  update.first = update.second = nullptr;
  plan.emplace_back(update);
}

}  // namespace

OptimizerPlan plan_optimizer(const Recipe& recipe, const Network& network,
                             const Parameters& parameters, const StepSetting& setting,
                             Arena& arena) {
  const Recipe full = with_optimizer_defaults(recipe);
  const int count = network.trainable_end();
  OptimizerPlan plan;
  Update update{.count = count,
                .regularized = network.weights_end(),
                .rule = rule_of(full),
                .penalty = {full.l1, full.l2, *full.weight_decay},
                .schedule = setting.schedule,
                .clock = setting.clock,
                .gradient_unscale = 1.0f / setting.gradient_scale,
                .gradients = parameters.gradients,
                .values = parameters.values,
                .narrow_values = parameters.narrow_values,
                .average_decay = full.average};
  const auto moment = [&](const char* name) {
    return plan.moments[name] = arena.zeros<float>(count);
  };
  if (keeps_first(update.rule.kind)) update.first = moment("first");
  if (keeps_second(update.rule.kind)) update.second = moment("second");
  if (keeps_largest(update.rule.kind)) update.largest_second = moment("largest_second");
  if (full.average > 0.0f) update.average = plan.average = arena.zeros<float>(count);

  if (full.optimizer == Optimizer::muon && network.hidden_weights_end() > 0) {
    append_hidden_update(plan.operations, update, full, network, parameters, arena);
    update = starting_at(update, network.hidden_weights_end());
  }
  plan.operations.emplace_back(update);
  return plan;
}
// NOLINTEND(bugprone-unchecked-optional-access)

Schedule schedule_of(const Recipe& recipe, int steps_per_epoch) {
  const auto steps_in = [=](double epochs) {
    return std::max<std::int64_t>(std::llround(epochs * steps_per_epoch), 1);
  };
  const std::int64_t total = steps_in(recipe.epochs);
  return {.kind = recipe.schedule,
          .total_steps = total,
          .warmup_steps = std::llround(recipe.warmup * static_cast<double>(total)),
          .drop_every = steps_in(recipe.drop_every),
          .drop_factor = recipe.drop_factor,
          .decay = recipe.decay,
          .final_factor = recipe.final_factor};
}

}  // namespace digitlab
