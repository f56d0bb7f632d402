#pragma once

#include "kernels/math/schedule.hpp"

// The update rules, as torch.optim defines them.

namespace digitlab {

enum class UpdateKind { sgd, momentum, nesterov, adagrad, rmsprop, adam, amsgrad };

struct UpdateRule {
  UpdateKind kind = UpdateKind::adam;
  float rate = 0.001f;
  float beta1 = 0.9f;    // decay of `first`: SGD's momentum, Adam's first beta
  float beta2 = 0.999f;  // decay of `second`: RMSProp's alpha, Adam's second beta
  float epsilon = 1e-8f;
};

struct Regularization {
  float l1 = 0.0f;            // adds l1 * sign(w) to the gradient
  float l2 = 0.0f;            // adds l2 * w to the gradient
  float weight_decay = 0.0f;  // shrinks w by rate * weight_decay, as AdamW does
};

// What a rule remembers about one parameter. All start at zero.
struct Moments {
  float first = 0.0f;
  float second = 0.0f;
  float largest_second = 0.0f;
};

DIGITLAB_FORMULA constexpr bool keeps_first(UpdateKind kind) {
  return kind != UpdateKind::sgd && kind != UpdateKind::adagrad && kind != UpdateKind::rmsprop;
}
DIGITLAB_FORMULA constexpr bool keeps_second(UpdateKind kind) {
  return kind != UpdateKind::sgd && kind != UpdateKind::momentum && kind != UpdateKind::nesterov;
}
DIGITLAB_FORMULA constexpr bool keeps_largest(UpdateKind kind) {
  return kind == UpdateKind::amsgrad;
}

// The part of an update that all parameters share at one step.
struct StepRates {
  float rate;
  float first_correction;   // 1 / (1 - beta1^t)
  float second_correction;  // 1 / sqrt(1 - beta2^t)
};

DIGITLAB_FORMULA StepRates step_rates(const UpdateRule& rule, const Schedule& schedule,
                                      std::int64_t step) {
  const auto t = static_cast<float>(step + 1);
  return {rule.rate * rate_factor(schedule, step), -1.0f / expm1f(t * logf(rule.beta1)),
          1.0f / sqrtf(-expm1f(t * logf(rule.beta2)))};
}

// Folds the gradient into `moments`, and returns the step to take for a rate of one. `kind` comes
// apart from `rule` so that a caller can make it a compile-time constant.
DIGITLAB_FORMULA float descent(UpdateKind kind, const UpdateRule& rule, const StepRates& rates,
                               float gradient, Moments& moments) {
  const float square = gradient * gradient;
  switch (kind) {
    case UpdateKind::sgd: break;
    case UpdateKind::momentum:
    case UpdateKind::nesterov:
      moments.first = rule.beta1 * moments.first + gradient;
      return kind == UpdateKind::nesterov ? gradient + rule.beta1 * moments.first : moments.first;
    case UpdateKind::adagrad:
      moments.second += square;
      return gradient / (sqrtf(moments.second) + rule.epsilon);
    case UpdateKind::rmsprop:
      moments.second += (1.0f - rule.beta2) * (square - moments.second);
      return gradient / (sqrtf(moments.second) + rule.epsilon);
    case UpdateKind::adam:
    case UpdateKind::amsgrad: {
      moments.first += (1.0f - rule.beta1) * (gradient - moments.first);
      moments.second += (1.0f - rule.beta2) * (square - moments.second);
      moments.largest_second = at_least(moments.second, moments.largest_second);
      const float second = kind == UpdateKind::amsgrad ? moments.largest_second : moments.second;
      return moments.first * rates.first_correction /
             (sqrtf(second) * rates.second_correction + rule.epsilon);
    }
  }
  return gradient;
}

DIGITLAB_FORMULA float updated_weight(UpdateKind kind, const UpdateRule& rule,
                                      const StepRates& rates, const Regularization& penalty,
                                      float weight, float gradient, Moments& moments) {
  const float l1_pull = (weight > 0.0f ? penalty.l1 : 0.0f) - (weight < 0.0f ? penalty.l1 : 0.0f);
  const float step = descent(kind, rule, rates, gradient + penalty.l2 * weight + l1_pull, moments);
  return weight - rates.rate * (penalty.weight_decay * weight + step);
}

// The new weight's share in the moving average. The first step's is whole, so the random initial
// weights leave no trace.
DIGITLAB_FORMULA float average_share(float decay, std::int64_t step) {
  return step == 0 ? 1.0f : 1.0f - decay;
}

// Muon's Nesterov momentum: updates `momentum`, and returns the entry to orthogonalise.
DIGITLAB_FORMULA float muon_blend(float beta, float gradient, float& momentum) {
  momentum += (1.0f - beta) * (gradient - momentum);
  return gradient + beta * (momentum - gradient);
}

DIGITLAB_FORMULA float muon_scale(float sum_of_squares) {
  return 1.0f / (sqrtf(sum_of_squares) + 1e-7f);
}

}  // namespace digitlab
