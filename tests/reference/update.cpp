#include "tests/reference/update.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace digitlab::reference {
namespace {

double scheduled(const Schedule& schedule, std::int64_t step) {
  const double warmup = schedule.warmup_steps;
  if (step < schedule.warmup_steps) return (step + 1) / warmup;
  const double t = step - warmup;
  const double length = schedule.total_steps - warmup;
  const double last = schedule.final_factor;
  switch (schedule.kind) {
    case ScheduleKind::constant: break;
    case ScheduleKind::stepped:
      return std::pow(schedule.drop_factor, std::floor(t / schedule.drop_every));
    case ScheduleKind::inverse_time: return 1 / (1 + schedule.decay * t);
    case ScheduleKind::linear: return 1 + (last - 1) * t / length;
    case ScheduleKind::cosine:
      return last + (1 - last) * (1 + std::cos(std::numbers::pi * t / length)) / 2;
  }
  return 1;
}

// Folds gradient `g` into the moments of parameter `i` at step `t`, counted from 1.
double direction(const UpdateRule& rule, double t, double g, Parameters& parameters, int i) {
  const double beta1 = rule.beta1;
  const double beta2 = rule.beta2;
  double& m = parameters.first[i];
  double& v = parameters.second[i];
  double& largest = parameters.largest_second[i];
  switch (rule.kind) {
    case UpdateKind::sgd: return g;
    case UpdateKind::momentum: m = beta1 * m + g; return m;
    case UpdateKind::nesterov: m = beta1 * m + g; return g + beta1 * m;
    case UpdateKind::adagrad: v += g * g; return g / (std::sqrt(v) + rule.epsilon);
    case UpdateKind::rmsprop:
      v = beta2 * v + (1 - beta2) * g * g;
      return g / (std::sqrt(v) + rule.epsilon);
    case UpdateKind::adam:
    case UpdateKind::amsgrad: break;
  }
  m = beta1 * m + (1 - beta1) * g;
  v = beta2 * v + (1 - beta2) * g * g;
  largest = std::max(largest, v);
  const double m_hat = m / (1 - std::pow(beta1, t));
  const double v_hat = (rule.kind == UpdateKind::amsgrad ? largest : v) / (1 - std::pow(beta2, t));
  return m_hat / (std::sqrt(v_hat) + rule.epsilon);
}

}  // namespace

void descend(const Update& update, std::int64_t step, const Values& gradients,
             Parameters& parameters) {
  const double rate = update.rule.rate * scheduled(update.schedule, step);
  for (int i = 0; i < update.count; ++i) {
    double& w = parameters.values[i];
    double g = gradients[i] * update.gradient_unscale;
    if (i < update.regularized) {
      const double sign = w == 0 ? 0 : std::copysign(1.0, w);
      g += update.penalty.l1 * sign + update.penalty.l2 * w;
      w *= 1 - rate * update.penalty.weight_decay;
    }
    w -= rate * direction(update.rule, step + 1, g, parameters, i);

    const double decay = update.average_decay;
    parameters.average[i] = step == 0 ? w : decay * parameters.average[i] + (1 - decay) * w;
  }
}

Values muon_direction(double beta, const Values& gradient, Values& momentum) {
  momentum = plus(scaled(momentum, beta), scaled(gradient, 1 - beta));
  const Values blend = plus(scaled(gradient, 1 - beta), scaled(momentum, beta));
  return scaled(blend, 1 / (std::sqrt(dot(blend, blend)) + 1e-7));
}

}  // namespace digitlab::reference
