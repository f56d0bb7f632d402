#pragma once

#include <vector>

#include "host/insight/neuron.hpp"

namespace digitlab {

// A weight of a dense layer, from a neuron of its input to a neuron of its sum.
struct Connection {
  Neuron from;
  Neuron to;
  float strength = 0.0f;  // the weight, over the largest in magnitude of those that enter `to`
};

// The largest weights into one output, then those into the strongest of their sources, and so on
// back for as long as the layers are fully connected. They depend on no sample, so that the picture
// can light them from activations that stay on the device.
std::vector<Connection> strongest_connections(const Model& model, int output);

}  // namespace digitlab
