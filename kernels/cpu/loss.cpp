// Scores a batch and starts its backward pass.

#include "kernels/cpu/elements.hpp"
#include "kernels/cpu/tasks.hpp"
#include "kernels/cpu/threads.hpp"

namespace digitlab::cpu {
namespace {

// Returns the rows' summed loss, and how many of them are right.
StepRecord score_rows(const Loss& loss, int first, int end, float* logits, float* gradients) {
  const float scale = loss.gradient_scale / static_cast<float>(loss.rows);
  const int start = first * loss.classes;
  const int count = (end - first) * loss.classes;
  load(loss.logits, start, count, logits + start);
  StepRecord sums;
  for (int row = first; row < end; ++row) {
    const int at = row * loss.classes;
    const SampleLoss sample(
        loss.objective, [=](int c) { return logits[at + c]; }, loss.classes, loss.labels[row]);
    sums.loss +=
        sample.differentiate([=](int c, float value) { gradients[at + c] = scale * value; });
    sums.correct += sample.best() == loss.labels[row] ? 1 : 0;
  }
  store(gradients + start, count, loss.logit_gradient, start);
  return sums;
}

}  // namespace

Task prepare(const Loss& loss) {
  constexpr int kCostOfAClass = 16;  // against a value that is merely copied
  const Shares shares(loss.rows, loss.classes * kCostOfAClass);
  const Floats buffer(loss.rows * loss.classes);
  return [=, logits = buffer, gradients = buffer,
          sums = std::vector<StepRecord>(shares.parts())]() mutable {
    shares.run([&](int part, int first, int end) {
      sums[part] = score_rows(loss, first, end, logits.data(), gradients.data());
    });
    StepRecord record;
    for (const StepRecord& sum : sums) {
      record.loss += sum.loss / static_cast<float>(loss.rows);
      record.correct += sum.correct;
    }
    loss.records[loss.clock->step % loss.record_count] = record;
    loss.clock->next = loss.clock->step + 1;
  };
}

}  // namespace digitlab::cpu
