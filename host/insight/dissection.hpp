#pragma once

#include <optional>
#include <vector>

#include "host/insight/connections.hpp"
#include "host/train/probe.hpp"

namespace digitlab {

// What the user can switch off: one neuron, or the whole of the channel that it is in.
struct Lesion {
  Neuron neuron;  // for a channel, its first
  bool whole_channel = false;

  bool operator==(const Lesion&) const = default;
};

// One sample in one model, some of whose neurons may be switched off. After every change the probe
// holds the activations, and the gradients if they are wanted. The back end must outlive it.
class Dissection {
 public:
  Dissection(Backend& backend, Model model);

  // Replaces the values, for a model with the same network.
  void set_values(std::span<const float> values);
  void set_sample(Samples one);
  void clear_sample();  // runs zeros, as it does at the start
  bool is_blank() const { return blank_; }

  // The gradients are those of one class's lead over the mean of the other logits: of `output`, or
  // of whichever is the answer.
  void want_gradients(bool wanted, std::optional<int> output = {});

  Lesion channel_of(Neuron neuron) const;
  void toggle(const Lesion& lesion);
  void restore_all();
  const std::vector<Lesion>& lesions() const { return lesions_; }
  bool is_off(Neuron neuron) const;

  const Model& model() const { return model_; }
  const Probe& probe() const { return probe_; }
  const Samples& sample() const { return sample_; }
  const std::vector<float>& logits() const { return logits_; }
  int answer() const;
  bool has_gradients() const { return wants_gradients_; }
  std::optional<int> chosen_output() const { return chosen_output_; }
  int explained_output() const { return chosen_output_.value_or(answer()); }
  double forward_seconds() const { return forward_seconds_; }

  // The strongest into the explained output. They are kept while it and the weights stay.
  const std::vector<Connection>& connections();

  // Grows with every change.
  int revision() const { return revision_; }

 private:
  void apply_lesions(int level);
  void run();

  Model model_;
  Probe probe_;
  Samples sample_;
  bool blank_ = true;
  std::vector<float> logits_;
  std::vector<Lesion> lesions_;
  bool wants_gradients_ = false;
  std::optional<int> chosen_output_;
  std::vector<Connection> connections_;
  std::optional<int> connected_output_;
  double forward_seconds_ = 0.0;
  int revision_ = 0;
};

}  // namespace digitlab
