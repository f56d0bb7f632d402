#pragma once

#include "host/dataset/selection.hpp"

namespace digitlab {

// Test samples to look at, without any download: those of the first of the model's own sets that
// is on this machine, or else MNIST's if it is, or else the synthetic digits.
TestSet local_test_set(const Model& model, Reporter& reporter);

}  // namespace digitlab
