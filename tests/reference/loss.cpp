#include "tests/reference/loss.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "tests/reference/activation.hpp"

namespace digitlab::reference {
namespace {

Values outputs_of(const OutputFunction& function, Values logits) {
  if (!function.softmax) return activated(function.activation, logits);
  for (double& logit : logits) logit = std::exp(logit);
  return scaled(logits, 1 / std::accumulate(logits.begin(), logits.end(), 0.0));
}

// The gradient by the logits, from that by the outputs.
Values through_outputs(const OutputFunction& function, const Values& logits,
                       const Values& gradient) {
  if (!function.softmax) return times(gradient, slopes(function.activation, logits));
  const Values y = outputs_of(function, logits);
  Values result(y.size());
  for (std::size_t i = 0; i < y.size(); ++i) {
    for (std::size_t j = 0; j < y.size(); ++j) {
      result[j] += gradient[i] * y[i] * ((i == j ? 1 : 0) - y[j]);
    }
  }
  return result;
}

Values targets_of(int label, int classes, double smoothing) {
  Values targets(classes, (label == kNoClass ? 1 : smoothing) / classes);
  if (label != kNoClass) targets[label] += 1 - smoothing;
  return targets;
}

struct Term {
  double loss;
  double slope;
};

Term term(LossKind kind, double y, double t) {
  if (kind == LossKind::squared_error) return {(y - t) * (y - t), 2 * (y - t)};
  if (kind == LossKind::cross_entropy) return {-t * std::log(y), -t / y};
  return {-t * std::log(y) - (1 - t) * std::log(1 - y), -t / y + (1 - t) / (1 - y)};
}

}  // namespace

std::vector<Objective> every_objective(float label_smoothing) {
  const OutputFunction softmax;
  std::vector<Objective> objectives = {
      {softmax, LossKind::cross_entropy, label_smoothing},
      {softmax, LossKind::binary_cross_entropy, label_smoothing},
      {softmax, LossKind::squared_error, label_smoothing},
      {{false, ActivationKind::sigmoid}, LossKind::binary_cross_entropy, label_smoothing}};
  for (const ActivationKind kind : kActivations) {
    objectives.push_back({{false, kind}, LossKind::squared_error, label_smoothing});
  }
  return objectives;
}

Score score(const Objective& objective, const Values& logits,
            std::span<const std::int32_t> labels) {
  const int rows = static_cast<int>(labels.size());
  const int classes = static_cast<int>(logits.size()) / rows;
  Score result;
  for (int row = 0; row < rows; ++row) {
    const Values z(logits.begin() + row * classes, logits.begin() + (row + 1) * classes);
    const Values y = outputs_of(objective.output, z);
    const Values t = targets_of(labels[row], classes, objective.label_smoothing);
    Values by_output(classes);
    for (int c = 0; c < classes; ++c) {
      const Term part = term(objective.loss, y[c], t[c]);
      result.loss += part.loss / rows;
      by_output[c] = part.slope / rows;
    }
    const Values by_logit = through_outputs(objective.output, z, by_output);
    result.logit_gradient.insert(result.logit_gradient.end(), by_logit.begin(), by_logit.end());
    if (std::ranges::max_element(z) - z.begin() == labels[row]) ++result.correct;
  }
  return result;
}

}  // namespace digitlab::reference
