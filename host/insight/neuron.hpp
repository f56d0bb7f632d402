#pragma once

#include <string>
#include <vector>

#include "host/ink/ink_image.hpp"
#include "host/model/model.hpp"

namespace digitlab {

class Probe;

struct Neuron {
  int level = 0;  // as the Probe counts
  int index = 0;  // in height, width, channel order

  bool operator==(const Neuron&) const = default;
};

struct Position {
  int y = 0;
  int x = 0;
  int channel = 0;
};

inline Position position_of(int index, Shape shape) {
  const int pixel = index / shape.channels;
  return {pixel / shape.width, pixel % shape.width, index % shape.channels};
}

inline int index_of(Position position, Shape shape) {
  return (position.y * shape.width + position.x) * shape.channels + position.channel;
}

Shape level_shape(const Network& network, int level);

// The layer whose sum or pool the level holds, past any that act in place; -1 if there is none.
int source_layer(const Network& network, int level);

// The pixels of an earlier level that can change the neuron.
Box receptive_field(const Network& network, Neuron neuron, int level = 0);

// How a neuron came by its value for the sample that a probe ran last.
struct NeuronSum {
  struct Step {
    std::string layer;  // such as "relu"
    float value = 0.0f;
  };

  Shape shape;                 // of `inputs` and `weights`
  std::vector<float> inputs;   // what lies under its window, with padding as 0
  std::vector<float> weights;  // empty for a pool
  std::vector<int> strongest;  // the few inputs whose products are largest, in that order
  float rest = 0.0f;           // the sum of the other products
  float bias = 0.0f;
  std::vector<Step> steps;  // the device's own results, from the sum or pool to the neuron's level
};

NeuronSum neuron_sum(const Model& model, const Probe& probe, Neuron neuron);

}  // namespace digitlab
