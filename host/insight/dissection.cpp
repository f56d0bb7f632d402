#include "host/insight/dissection.hpp"

#include <algorithm>
#include <utility>

#include "host/support/stopwatch.hpp"
#include "host/train/input_feed.hpp"

namespace digitlab {

Dissection::Dissection(Backend& backend, Model model)
    : model_(std::move(model)), probe_(backend, model_) {
  model_.state.reset();
  clear_sample();
  run();  // the first pass also compiled the plan, which is no part of an inference's time
}

void Dissection::set_values(std::span<const float> values) {
  model_.values.assign(values.begin(), values.end());
  probe_.set_values(values);
  connected_output_.reset();
  run();
}

void Dissection::set_sample(Samples one) {
  require_input_shape(model_.network, one);
  sample_ = std::move(one);
  blank_ = false;
  run();
}

void Dissection::clear_sample() {
  const Shape shape = model_.network.input();
  Samples zeros{.shape = shape};
  if (model_.standardization.empty()) {
    zeros.bytes.resize(shape.size());
  } else {
    zeros.floats.resize(shape.size());
  }
  set_sample(std::move(zeros));
  blank_ = true;
}

void Dissection::want_gradients(bool wanted, std::optional<int> output) {
  wants_gradients_ = wanted;
  chosen_output_ = wanted ? output : std::nullopt;
  run();
}

Lesion Dissection::channel_of(Neuron neuron) const {
  const Shape shape = level_shape(model_.network, neuron.level);
  return {{neuron.level, neuron.index % shape.channels}, shape.pixels() > 1};
}

void Dissection::toggle(const Lesion& lesion) {
  if (std::erase(lesions_, lesion) == 0) lesions_.push_back(lesion);
  apply_lesions(lesion.neuron.level);
  run();
}

void Dissection::restore_all() {
  for (const Lesion& lesion : std::exchange(lesions_, {})) apply_lesions(lesion.neuron.level);
  run();
}

bool Dissection::is_off(Neuron neuron) const {
  return std::ranges::any_of(lesions_, [&](const Lesion& lesion) {
    return lesion == Lesion{neuron} || lesion == channel_of(neuron);
  });
}

int Dissection::answer() const {
  return static_cast<int>(std::ranges::max_element(logits_) - logits_.begin());
}

const std::vector<Connection>& Dissection::connections() {
  if (std::exchange(connected_output_, explained_output()) != explained_output()) {
    connections_ = strongest_connections(model_, explained_output());
  }
  return connections_;
}

void Dissection::apply_lesions(int level) {
  const Shape shape = level_shape(model_.network, level);
  std::vector<float> factors(shape.size(), 1.0f);
  for (const Lesion& lesion : lesions_) {
    if (lesion.neuron.level != level) continue;
    const int step = lesion.whole_channel ? shape.channels : shape.size();
    for (int index = lesion.neuron.index; index < shape.size(); index += step) factors[index] = 0;
  }
  probe_.set_mask(level, factors);
}

void Dissection::run() {
  const Stopwatch stopwatch;
  logits_ = probe_.forward(sample_);
  forward_seconds_ = stopwatch.seconds();
  ++revision_;
  // A logit of 0 could still be the largest, but an output that is off is no answer.
  const int last_level = static_cast<int>(model_.network.layers().size());
  const float hopeless = std::ranges::min(logits_) - 100.0f * model_.temperature;
  for (int output = 0; output < std::ssize(logits_); ++output) {
    if (is_off({last_level, output})) logits_[output] = hopeless;
  }
  if (!wants_gradients_) return;
  const auto others = static_cast<float>(logits_.size() - 1);
  std::vector<float> weights(logits_.size(), -1.0f / std::max(others, 1.0f));
  weights.at(explained_output()) = 1.0f;
  probe_.backward(weights);
}

}  // namespace digitlab
