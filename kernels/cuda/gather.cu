// The first kernel of a step. Each block fills one row of the batch.

#include "kernels/cuda/enqueue.hpp"
#include "kernels/cuda/gather_row.cuh"
#include "kernels/cuda/simt/launch.cuh"
#include "kernels/cuda/simt/warp.cuh"

namespace digitlab::cuda {
namespace {

template <class Element>
__global__ void __launch_bounds__(kBlockThreads) gather_rows(Gather gather) {
  Draw& draw = shared_memory<Draw>();
  const int row = blockIdx.x;
  if (threadIdx.x == 0) {
    draw_row(gather, gather.clock->next, row, draw);
    if (gather.labels != nullptr) gather.output_labels[row] = gather.labels[draw.sample];
  }
  __syncthreads();
  fill_row(gather, draw, threadIdx.x, blockDim.x,
           gather.output.as<Element>() + std::int64_t{row} * gather.shape.size());
}

}  // namespace

void enqueue(Queue& queue, const Gather& gather) {
  const int threads = at_most(round_up(gather.shape.size(), kWarpSize), kBlockThreads);
  with_element(gather.output.format, [&](auto element) {
    launch(queue, gather_rows<decltype(element)>, gather.rows, threads, gather);
  });
}

}  // namespace digitlab::cuda
