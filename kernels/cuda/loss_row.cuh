#pragma once

#include "kernels/cuda/simt/pack.cuh"
#include "kernels/operations.hpp"

namespace digitlab::cuda {

// Adds one sample to `sums`, and works out how its loss changes with each logit: for softmax with
// cross-entropy, simply the output minus the target. A logit is not read again once its gradient is
// stored, so the gradients may replace the logits.
template <class Element>
__device__ __forceinline__ void score_row(const Loss& loss, const Element* logits, int label,
                                          Element* gradients, StepRecord& sums) {
  // The batch's loss is a mean, so each sample has one share in its gradient.
  const float share = loss.gradient_scale / static_cast<float>(loss.rows);
  const auto logit = [&](int c) { return widen(logits[c]); };
  const SampleLoss<decltype(logit)> sample(loss.objective, logit, loss.classes, label);
  sums.loss +=
      sample.differentiate([&](int c, float slope) { store(gradients[c], slope * share); });
  sums.correct += sample.best() == label ? 1 : 0;
}

// One thread does this, with the whole batch's sums.
__device__ __forceinline__ void record_step(const Loss& loss, const StepRecord& sums) {
  const std::int64_t step = loss.clock->step;
  loss.records[step % loss.record_count] = {sums.loss / static_cast<float>(loss.rows),
                                            sums.correct};
  loss.clock->next = step + 1;
}

}  // namespace digitlab::cuda
