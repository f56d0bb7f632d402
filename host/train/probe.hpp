#pragma once

#include <memory>
#include <span>
#include <vector>

#include "host/dataset/samples.hpp"
#include "host/model/model.hpp"
#include "host/runtime/backend.hpp"

namespace digitlab {

// Runs one sample through a model in fp32 and keeps all that happens, for the viewer.
//
// Level 0 is the network's input, and level i + 1 the output of layer i; the last level holds the
// logits. The activations of all levels share one buffer on the device, and so do the gradients.
class Probe {
 public:
  Probe(Backend& backend, const Model& model);
  ~Probe();

  // Replaces the values, for a model with the same network.
  void set_values(std::span<const float> values);

  // One factor for each neuron of a level from 1 up: 0 switches it off, 1 on.
  void set_mask(int level, std::span<const float> factors);

  // Runs sample `index` forward, and returns the logits.
  std::vector<float> forward(const Samples& samples, int index = 0);

  // Queues the backward pass of the last sample: the gradient, at every level, of the sum of the
  // logits weighted by `logit_weights`.
  void backward(std::span<const float> logit_weights);

  // A level's place in either buffer, in height, width, channel order.
  Slice level(int level) const;
  int value_count() const;
  const float* device_activations() const;
  const float* device_gradients() const;

  // Copies to the host.
  std::vector<float> activations(Slice part) const;
  std::vector<float> gradients(Slice part) const;

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace digitlab
