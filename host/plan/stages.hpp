#pragma once

#include <vector>

#include "host/plan/parameters.hpp"
#include "host/runtime/devices.hpp"

namespace digitlab {

enum class StageKind { dense, convolution, pool, pointwise };

// What becomes one operation of the forward pass: a product, a pooling, or a pointwise chain that
// covers a bias and the layers after it.
struct Stage {
  StageKind kind = StageKind::pointwise;
  Window window;
  int layers_done = 0;  // how many layers its output has passed; 0 if a bias is still to come

  View weights;                   // dense and convolution
  bool constant_weights = false;  // they are written before the plan is compiled, and never after
  PoolKind pool = PoolKind::maximum;  // pool
  Pointwise chain;                    // pointwise; `positions` is for one sample

  // Where the gradients of its parameters go. Null where it has none, or nothing is learned.
  float* weight_gradient = nullptr;
  float* bias_gradient = nullptr;
  float* gain_gradient = nullptr;
  float* offset_gradient = nullptr;

  View input;
  View output;
  View input_gradient;  // absent if nothing needs it
  View output_gradient;
};

// A network's stages, not yet connected, with dropout off and batch norm on its running statistics.
std::vector<Stage> inference_stages(const Network& network, const Parameters& parameters,
                                    PlanStyle style);

// The same for training. `dropout` supplies the seed and the clock.
std::vector<Stage> training_stages(const Network& network, const Parameters& parameters,
                                   PlanStyle style, const Dropout& dropout, Arena& arena);

// A tensor for `rows` samples of a shape. One that 32 bits cannot index is a UsageError.
View allocate_batch(Arena& arena, Shape shape, int rows, Format format);

// Gives each stage an output of its own, and the output before it as input.
void connect_activations(std::vector<Stage>& stages, int rows, Format format, Arena& arena);

// Gives a gradient to every activation that has something to learn before it.
void connect_gradients(std::vector<Stage>& stages, int rows, Format format, Arena& arena);

}  // namespace digitlab
