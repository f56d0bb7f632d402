#pragma once

#include <optional>
#include <string>

#include "host/insight/dissection.hpp"
#include "viewer/gl/image.hpp"
#include "viewer/network/layout.hpp"

namespace digitlab::viewer {

// Such as "Conv 2, map 5, row 3, column 7". Everything is counted from 1.
std::string neuron_name(const Model& model, const Block& block, Neuron neuron);

// The card beside the pointer: a neuron's inputs and weights, and its own sum in real numbers.
class NeuronCard {
 public:
  // It stands on the bottom of `area`, clear of the neuron and, if it can be, of the answer.
  void show(Rect area, const Dissection& dissection, const Block& block, Neuron neuron);

 private:
  void refresh(const Dissection& dissection, Neuron neuron);
  void show_pictures() const;
  void show_sum() const;

  std::optional<Neuron> neuron_;
  int revision_ = 0;
  NeuronSum sum_;
  float gradient_ = 0.0f;
  Image inputs_;
  Image weights_;
};

}  // namespace digitlab::viewer
