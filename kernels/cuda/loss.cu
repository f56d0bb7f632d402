// Where the forward pass ends and the backward pass begins. Each thread takes a sample and works
// out its loss, and how that changes with each logit: for softmax with cross-entropy, simply the
// output minus the target. One block does the whole batch, so the totals need no second launch.

#include "kernels/cuda/enqueue.hpp"
#include "kernels/cuda/simt/launch.cuh"
#include "kernels/cuda/simt/pack.cuh"
#include "kernels/cuda/simt/warp.cuh"

namespace digitlab::cuda {
namespace {

constexpr int kMostLossThreads = 512;

template <class Element>
__global__ void __launch_bounds__(kMostLossThreads) score(Loss loss) {
  // The batch's loss is a mean, so each sample has one share in its gradient.
  const float share = loss.gradient_scale / static_cast<float>(loss.rows);
  const std::int64_t step = loss.clock->step;
  float total = 0.0f;
  int correct = 0;
  for (std::int64_t row = threadIdx.x; row < loss.rows; row += blockDim.x) {
    const Element* logits = loss.logits.as<Element>() + row * loss.classes;
    Element* gradients = loss.logit_gradient.as<Element>() + row * loss.classes;
    const int label = loss.labels[row];
    const auto logit = [&](int c) { return widen(logits[c]); };
    const SampleLoss<decltype(logit)> sample(loss.objective, logit, loss.classes, label);
    total += sample.differentiate([&](int c, float slope) { store(gradients[c], slope * share); });
    correct += sample.best() == label ? 1 : 0;
  }
  total = block_sum(total);
  correct = block_sum(correct);
  if (threadIdx.x != 0) return;
  loss.records[step % loss.record_count] = {total / static_cast<float>(loss.rows), correct};
  loss.clock->next = step + 1;
}

}  // namespace

void enqueue(Queue& queue, const Loss& loss) {
  const int threads = at_most(round_up(loss.rows, kWarpSize), kMostLossThreads);
  with_element(loss.logits.format,
               [&](auto element) { launch(queue, score<decltype(element)>, 1, threads, loss); });
}

}  // namespace digitlab::cuda
