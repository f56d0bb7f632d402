#include "host/plan/training_plan.hpp"

#include <bit>
#include <ranges>

#include "host/plan/passes.hpp"

namespace digitlab {
namespace {

constexpr int kStepRecords = 1024;

// fp16 loses precision below 6e-5, which the gradient of a batch's mean loss soon falls under. This
// undoes the mean and adds four bits. It is a power of two, so taking it out again is exact.
float gradient_scale_for(Format format, int batch) {
  return format == Format::f16 ? 16.0f * std::bit_ceil<unsigned>(batch) : 1.0f;
}

View resident_samples(Arena& arena, const Samples& samples,
                      const Standardization& standardization) {
  if (standardization.empty() || samples.format() == Format::u8) {
    return {arena.share(samples.raw()), samples.format()};
  }
  return {arena.copy_of(standardized(samples, standardization).raw())};
}

}  // namespace

TrainingPlan::TrainingPlan(Arena& arena, const Model& model, const Samples& samples, Format format,
                           PlanStyle style)
    : parameters_(arena, model.network, format) {
  const Recipe& recipe = model.recipe;
  const Network& network = model.network;
  const int batch = std::min(recipe.batch, samples.count());
  auto* clock = arena.zeros<Clock>(1);

  parameters_.gradients = arena.zeros<float>(network.trainable_end());
  stages_ =
      training_stages(network, parameters_, style, {.seed = recipe.seed, .clock = clock}, arena);
  connect_activations(stages_, batch, format, arena);
  connect_gradients(stages_, batch, format, arena);

  gather_ = {.samples = resident_samples(arena, samples, model.standardization),
             .labels = arena.copy_of<std::int32_t>(samples.labels),
             .count = samples.count(),
             .shape = samples.shape,
             .batch = batch,
             .shuffle = true,
             .seed = recipe.seed,
             .augmentation = recipe.augmentation,
             .scaling = model.scaling,
             .clock = clock,
             .output = stages_.front().input,
             .output_labels = arena.zeros<std::int32_t>(batch)};
  loss_ = {.objective = recipe.objective,
           .classes = network.classes(),
           .logits = stages_.back().output,
           .labels = gather_.output_labels,
           .gradient_scale = gradient_scale_for(format, batch),
           .logit_gradient = stages_.back().output_gradient,
           .clock = clock,
           .records = arena.zeros<StepRecord>(kStepRecords),
           .record_count = kStepRecords};
  schedule_ = schedule_of(recipe, ceil_div(samples.count(), batch));
  optimizer_ =
      plan_optimizer(recipe, network, parameters_, {schedule_, clock, loss_.gradient_scale}, arena);
}

Plan TrainingPlan::step(int rows) const {
  Gather gather = gather_;
  Loss loss = loss_;
  gather.rows = loss.rows = rows;

  Plan plan{gather};
  for (const Stage& stage : stages_) append_forward(plan, stage, rows);
  plan.emplace_back(loss);
  for (const Stage& stage : std::views::reverse(stages_)) append_backward(plan, stage, rows);
  plan.insert(plan.end(), optimizer_.operations.begin(), optimizer_.operations.end());
  return plan;
}

}  // namespace digitlab
