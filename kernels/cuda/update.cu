// The optimiser's step. All parameters lie in one flat buffer, so one kernel serves every layer.

#include "kernels/cuda/enqueue.hpp"
#include "kernels/cuda/simt/launch.cuh"
#include "kernels/cuda/take_step.cuh"

namespace digitlab::cuda {
namespace {

using Four = Floats<4>;

__global__ void update_parameters(Update update) {
  if (thread_number() >= update.count / Four::kWidth) return;
  const Four gradients = reinterpret_cast<const Four*>(update.gradients)[thread_number()];
  take_step(update, thread_number() * Four::kWidth, gradients);
}

}  // namespace

void enqueue(Queue& queue, const Update& update) {
  launch_threads(queue, update_parameters, update.count / Four::kWidth, update);
}

}  // namespace digitlab::cuda
