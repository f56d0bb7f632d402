#include "host/model/recipe.hpp"

namespace digitlab {
namespace {

struct Defaults {
  float lr = 0.001f;
  float momentum = 0.0f;
  float beta2 = 0.999f;
  float epsilon = 1e-8f;
  float weight_decay = 0.0f;
};

// Those of torch.optim, but for the rates of SGD and RMSProp, which suit these small networks.
Defaults defaults_of(Optimizer optimizer) {
  switch (optimizer) {
    case Optimizer::sgd: return {.lr = 0.1f};
    case Optimizer::nesterov: return {.lr = 0.02f, .momentum = 0.9f};
    case Optimizer::adagrad: return {.lr = 0.01f, .epsilon = 1e-10f};
    case Optimizer::rmsprop: return {.beta2 = 0.99f};
    case Optimizer::adamw: return {.weight_decay = 0.01f};
    case Optimizer::muon: return {.lr = 0.02f, .momentum = 0.95f};
    case Optimizer::adam:
    case Optimizer::amsgrad: break;
  }
  return {};
}

}  // namespace

Recipe with_optimizer_defaults(Recipe recipe) {
  const Defaults defaults = defaults_of(recipe.optimizer);
  recipe.lr = recipe.lr.value_or(defaults.lr);
  recipe.momentum = recipe.momentum.value_or(defaults.momentum);
  recipe.beta2 = recipe.beta2.value_or(defaults.beta2);
  recipe.epsilon = recipe.epsilon.value_or(defaults.epsilon);
  recipe.weight_decay = recipe.weight_decay.value_or(defaults.weight_decay);
  return recipe;
}

}  // namespace digitlab
