#pragma once

#include <cstdint>

#include "tests/reference/activation.hpp"

namespace digitlab::reference {

enum class NormMode { none, training, inference };

// Batch norm as torch.nn.BatchNorm2d defines it. Every array has one entry a channel.
struct Norm {
  NormMode mode = NormMode::none;
  Values gain;
  Values offset;
  Values running_mean;
  Values running_variance;
};

// dropout(after(norm(before(input + bias)))), on values laid out [positions][channels].
struct Chain {
  int channels = 1;
  Values bias;  // may be empty
  ActivationKind before = ActivationKind::identity;
  Norm norm;
  ActivationKind after = ActivationKind::identity;
  Values dropout;  // a factor for each element; may be empty
  double leak = 0.01;
};

Values dropout_factors(std::size_t count, float rate, std::uint64_t seed, std::int64_t step,
                       std::uint32_t layer);

struct ChainOutput {
  Values output;
  Values mean;  // what the norm used
  Values inverse_deviation;
  Values running_mean;  // after the pass
  Values running_variance;
};

ChainOutput forward(const Chain& chain, const Values& input);

struct ChainGradients {
  Values input;
  Values bias;
  Values gain;
  Values offset;
};

ChainGradients backward(const Chain& chain, const Values& input, const Values& output_gradient);

}  // namespace digitlab::reference
