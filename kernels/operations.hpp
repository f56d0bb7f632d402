#pragma once

#include <cstdint>

#include "kernels/math/activation.hpp"
#include "kernels/math/augmentation.hpp"
#include "kernels/math/geometry.hpp"
#include "kernels/math/loss.hpp"
#include "kernels/math/optimizer.hpp"
#include "kernels/math/pooling.hpp"
#include "kernels/view.hpp"

// All that a back end has to execute. Each operation is plain data, so it can be a kernel's
// argument, and its pointers are into that back end's memory.
//
// Activations and their gradients are [rows][height][width][channels], where a row is a sample.
// Unless a comment says otherwise, the Views of one operation share one format, outputs are
// overwritten, and no output overlaps an input. Stores to f16 saturate, but keep NaN.

namespace digitlab {

// The step number lives beside the data, because a captured graph freezes its arguments. Gather
// reads `next` and writes `step`; Loss reads `step` and writes `next`; the rest only read `step`.
// So no kernel writes what its own other blocks read.
struct Clock {
  std::int64_t step = 0;
  std::int64_t next = 0;
};

// From stored values to the network's input.
struct InputScaling {
  float scale = 1.0f / 255;  // brings full ink to 1
  bool binarize = false;     // then, after any noise: 1 above one half, else 0
  float gain = 1.0f;         // last: value * gain + offset, for a network that was trained so
  float offset = 0.0f;

  bool operator==(const InputScaling&) const = default;
};

// Starts a step: picks its samples, distorts and scales them.
struct Gather {
  View samples;                          // [count] samples, u8 or f32
  const std::int32_t* labels = nullptr;  // [count], or null
  int count = 0;
  Shape shape;
  int batch = 0;  // of a full step; an epoch is ceil(count / batch) steps
  int rows = 0;   // of this step: fewer than `batch` at the end of an epoch
  bool shuffle = false;
  std::uint64_t seed = 0;
  Augmentation augmentation;
  InputScaling scaling;
  Clock* clock = nullptr;
  View output;                            // in the activations' format
  std::int32_t* output_labels = nullptr;  // [rows], if there are labels

  // The sample that goes into `row` at `step`.
  DIGITLAB_FORMULA int sample_at(std::int64_t step, int row) const {
    const int steps_per_epoch = ceil_div(count, batch);
    const int position = static_cast<int>(step % steps_per_epoch) * batch + row;
    if (!shuffle) return position;
    return RandomStream(seed, Purpose::order, step / steps_per_epoch).permute(position, count);
  }

  DIGITLAB_FORMULA RandomStream noise_at(std::int64_t step, int row) const {
    return {seed, Purpose::noise, step, static_cast<std::uint32_t>(row)};
  }

  // What the network gets for the (warped) stored value at `element` of a sample.
  DIGITLAB_FORMULA float finish(float stored, const RandomStream& noise, int element) const {
    float value = stored * scaling.scale;
    if (augmentation.noise > 0.0f) value += augmentation.noise * noise.bell(element);
    if (scaling.binarize) value = value > 0.5f ? 1.0f : 0.0f;
    return value * scaling.gain + scaling.offset;
  }
};

// A row-major operand. When transposed, it is stored as the transpose of what the product uses.
struct Matrix {
  View values;
  bool transposed = false;
};

// output[rows][columns] = alpha * left[rows][depth] * right[depth][columns] + beta * addend.
// It serves all three passes of a dense layer, and Muon.
struct MatrixProduct {
  int rows = 0;
  int columns = 0;
  int depth = 0;
  Matrix left;
  Matrix right;
  View output;  // in the operands' format, or f32
  float alpha = 1.0f;
  float beta = 0.0f;
  View addend{};                // like `output`; absent when beta is 0
  bool constant_right = false;  // it never changes once compiled, so it may be repacked just once
};

// Filters are [output channels][size][size][input channels]. The bias belongs to Pointwise.
struct ConvolutionForward {
  Window window;
  int rows = 0;
  View input;
  View filters;
  View output;
  bool constant_filters = false;  // as MatrixProduct::constant_right
};

struct ConvolutionInputGradient {
  Window window;
  int rows = 0;
  View output_gradient;
  View filters;
  View input_gradient;
};

struct ConvolutionFilterGradient {
  Window window;
  int rows = 0;
  View input;
  View output_gradient;
  float* filter_gradient = nullptr;
};

// Every array has one entry a channel.
struct BatchNorm {
  const float* gain = nullptr;  // null: no batch norm
  const float* offset = nullptr;
  float* running_mean = nullptr;
  float* running_variance = nullptr;
  // In training, the forward pass normalises by the batch's own statistics, leaves them here for
  // the backward pass, and updates the running ones. Null: the running ones are used as constants.
  float* batch_mean = nullptr;
  float* batch_inverse_deviation = nullptr;
};

// Element i of the whole tensor is multiplied by
// dropout_factor(RandomStream(seed, Purpose::dropout, clock->step, layer), i, rate).
struct Dropout {
  float rate = 0.0f;  // 0: no dropout, and `clock` may be null
  std::uint64_t seed = 0;
  std::uint32_t layer = 0;
  const Clock* clock = nullptr;
};

// output = dropout(after(norm(before(input + bias)))): all that lies between two products, each
// part optional. The fused plan fills in as many as it can, the plain plan one at a time.
struct Pointwise {
  std::int64_t positions = 0;  // rows * height * width
  int channels = 0;
  const float* bias = nullptr;
  ActivationKind before = ActivationKind::identity;
  BatchNorm norm;
  ActivationKind after = ActivationKind::identity;
  Dropout dropout;
  float leak = kLeakySlope;  // of `before` and `after`, where they are leaky ReLUs
};

struct PointwiseForward {
  Pointwise chain;
  View input;
  View output;
};

// Recomputes what it needs of the chain from the forward pass's input.
struct PointwiseBackward {
  Pointwise chain;
  View input;
  View output_gradient;
  View input_gradient;             // may be `output_gradient` itself
  float* bias_gradient = nullptr;  // null if unwanted
  // Both are given exactly when the chain normalises by the batch's own statistics.
  float* gain_gradient = nullptr;
  float* offset_gradient = nullptr;
};

// Windows may overlap, leave gaps or reach into the padding, but each holds some of the input. An
// input under no window gets a zero gradient.
struct PoolForward {
  PoolKind kind = PoolKind::maximum;
  Window window;
  int rows = 0;
  View input;
  View output;
};

// Of equal maxima, the first in reading order takes the gradient.
struct PoolBackward {
  PoolKind kind = PoolKind::maximum;
  Window window;
  int rows = 0;
  View input;
  View output_gradient;
  View input_gradient;
};

// values[i] *= factors[i], in place. The viewer switches neurons off with it.
struct Mask {
  int count = 0;
  const float* factors = nullptr;
  float* values = nullptr;
};

struct StepRecord {
  float loss = 0.0f;  // mean over the step's samples
  std::int32_t correct = 0;
};

// Scores the batch, starts the backward pass, and sets clock->next to clock->step + 1.
struct Loss {
  Objective objective;
  int rows = 0;
  int classes = 0;
  View logits;
  const std::int32_t* labels = nullptr;
  float gradient_scale = 1.0f;
  View logit_gradient;  // of the mean loss, times gradient_scale
  Clock* clock = nullptr;
  StepRecord* records = nullptr;  // a ring: this step's is records[step % record_count]
  int record_count = 0;
};

// Muon's first stage, for one weight matrix: with x = muon_blend(beta, gradient * gradient_unscale,
// momentum) for each entry, output = x * muon_scale(sum of x^2). It may overwrite `gradient`.
struct MuonMomentum {
  int count = 0;
  float beta = 0.0f;
  float gradient_unscale = 1.0f;
  float* gradient = nullptr;
  float* momentum = nullptr;
  View output;
};

// Applies updated_weight() to a run of parameters, at clock->step.
struct Update {
  int count = 0;        // a multiple of 16
  int regularized = 0;  // how many, from the first, `penalty` applies to; a multiple of 16
  UpdateRule rule;
  Regularization penalty;
  Schedule schedule;
  const Clock* clock = nullptr;
  float gradient_unscale = 1.0f;
  const float* gradients = nullptr;
  float* values = nullptr;
  View narrow_values;  // a 16-bit copy to keep current, in mixed precision only
  // The Moments. Those that the rule does not keep are null.
  float* first = nullptr;
  float* second = nullptr;
  float* largest_second = nullptr;
  float* average = nullptr;  // null, or: average += average_share(...) * (value - average)
  float average_decay = 0.0f;
};

}  // namespace digitlab
