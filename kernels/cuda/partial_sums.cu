// Adds up what the blocks of an earlier kernel summed apart. Atomic additions would save this
// launch, but they land in any order, and then no two runs give the same bits.

#include "kernels/cuda/enqueue.hpp"
#include "kernels/cuda/simt/launch.cuh"
#include "kernels/cuda/simt/warp.cuh"

namespace digitlab::cuda {
namespace {

// A column of threads shares the parts of one total.
__global__ void add_parts(const float* partials, int parts, int count, float* totals) {
  auto& sums = shared_memory<float[kBlockThreads]>();
  const std::int64_t index = thread_number();
  float sum = 0.0f;
  if (index < count) {
#pragma unroll 8
    for (int part = threadIdx.y; part < parts; part += blockDim.y) {
      sum += partials[std::int64_t{part} * count + index];
    }
  }
  sums[thread_in_block()] = sum;
  __syncthreads();
  if (threadIdx.y != 0 || index >= count) return;
  for (unsigned y = 1; y < blockDim.y; ++y) sum += sums[y * blockDim.x + threadIdx.x];
  totals[index] = sum;
}

}  // namespace

void enqueue_partial_sums(Queue& queue, const float* partials, int parts, int count,
                          float* totals) {
  constexpr int kPartsEachThread = 8;
  int down = 1;
  while (down < 32 && down * kPartsEachThread < parts) down *= 2;
  const int across = kBlockThreads / down;
  launch(queue, add_parts, ceil_div(count, across), dim3(across, down), partials, parts, count,
         totals);
}

}  // namespace digitlab::cuda
