#include "host/bench/agreement.hpp"

#include <cmath>
#include <span>

#include "host/train/inference.hpp"
#include "host/train/trainer.hpp"

namespace digitlab::bench {
namespace {

double relative_error(std::span<const float> tried, std::span<const float> reference) {
  double difference = 0.0;
  double length = 0.0;
  for (std::size_t i = 0; i < reference.size(); ++i) {
    difference += std::pow(tried[i] - reference[i], 2);
    length += std::pow(reference[i], 2);
  }
  return difference == 0.0 ? 0.0 : std::sqrt(difference / length);
}

// Plain descent shows the gradient itself. Adam and Muon would blow its rounding up to full size.
Recipe with_plain_descent(const Recipe& recipe, int rows) {
  return {.seed = recipe.seed,
          .augmentation = recipe.augmentation,
          .objective = recipe.objective,
          .batch = rows,
          .optimizer = Optimizer::sgd,
          .lr = 1.0f};
}

}  // namespace

Answers answers_of(Backend& backend, const Execution& execution, const Workload& workload,
                   int rows) {
  const Samples samples = workload.samples(rows);
  Model model = workload.model();
  model.recipe = with_plain_descent(model.recipe, rows);

  Trainer trainer(backend, execution, model, samples);
  trainer.advance(1);
  std::vector<float> update = trainer.snapshot().values;
  update.resize(model.network.trainable_end());
  for (std::size_t i = 0; i < update.size(); ++i) update[i] -= model.values[i];
  return {Inference(backend, execution, model, {.batch = rows}).logits(samples), std::move(update)};
}

Agreement agreement_of(const std::string& recipe, const Setup& setup, const Answers& tried,
                       const Answers& reference) {
  return {recipe, setup, relative_error(tried.logits, reference.logits),
          relative_error(tried.update, reference.update)};
}

}  // namespace digitlab::bench
