#include "kernels/cuda/enqueue.hpp"
#include "kernels/cuda/simt/launch.cuh"

namespace digitlab::cuda {
namespace {

__global__ void apply_mask(Mask mask) {
  const std::int64_t index = thread_number();
  if (index < mask.count) mask.values[index] *= mask.factors[index];
}

}  // namespace

void enqueue(Queue& queue, const Mask& mask) {
  launch_threads(queue, apply_mask, mask.count, mask);
}

}  // namespace digitlab::cuda
