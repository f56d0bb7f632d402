#pragma once

#include <optional>
#include <vector>

#include "host/runtime/cuda/task.hpp"

namespace digitlab::cuda {

// A run of a plan's operations that one DenseChain replaces, and the work that it leaves for later.
struct ChainMatch {
  std::size_t begin = 0;
  std::size_t end = 0;
  DenseChain chain;
  Footprint footprint;
  std::vector<std::pair<WeightGradient, Footprint>> weight_gradients;
  std::vector<PartialSums> bias_gradients;
};

// Finds the most dense layers, up to the end of the forward pass, that suit one kernel.
std::optional<ChainMatch> match_dense_chain(const Plan& plan, const FusionTarget& target);

// The product as a weight gradient, if it has the form of a dense layer's: dY' X.
std::optional<WeightGradient> as_weight_gradient(const MatrixProduct& product);

}  // namespace digitlab::cuda
