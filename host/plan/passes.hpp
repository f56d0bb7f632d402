#pragma once

#include "host/plan/stages.hpp"

// The forward pass and backpropagation, for every back end.

namespace digitlab {

void append_forward(Plan& plan, const Stage& stage, int rows);

// From the gradient of the stage's output to those of its input and its parameters.
void append_backward(Plan& plan, const Stage& stage, int rows);

}  // namespace digitlab
