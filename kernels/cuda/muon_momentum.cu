// Muon's momentum, scaled to a norm of one for the matrix products that follow. No entry can be
// scaled until all are known, so it takes two kernels.

#include "kernels/cuda/enqueue.hpp"
#include "kernels/cuda/simt/launch.cuh"
#include "kernels/cuda/simt/pack.cuh"
#include "kernels/cuda/simt/warp.cuh"

namespace digitlab::cuda {
namespace {

// Leaves the blend in place of the gradient, and each block's sum of squares in `squares`.
__global__ void blend_momentum(MuonMomentum muon, float* squares) {
  float sum = 0.0f;
  for (std::int64_t i = thread_number(); i < muon.count; i += gridDim.x * kBlockThreads) {
    const float blend =
        muon_blend(muon.beta, muon.gradient[i] * muon.gradient_unscale, muon.momentum[i]);
    muon.gradient[i] = blend;
    sum += blend * blend;
  }
  sum = block_sum(sum);
  if (threadIdx.x == 0) squares[blockIdx.x] = sum;
}

// Every block adds up the squares for itself, in the same order.
template <class Element>
__global__ void scale_to_unit_norm(MuonMomentum muon, const float* squares) {
  float sum = 0.0f;
  for (unsigned block = threadIdx.x; block < gridDim.x; block += kBlockThreads)
    sum += squares[block];
  const float scale = muon_scale(block_sum(sum));
  for (std::int64_t i = thread_number(); i < muon.count; i += gridDim.x * kBlockThreads) {
    store(muon.output.as<Element>()[i], muon.gradient[i] * scale);
  }
}

}  // namespace

void enqueue(Queue& queue, const MuonMomentum& muon) {
  const int blocks = at_most(ceil_div(muon.count, kBlockThreads), 4 * queue.multiprocessors());
  float* squares = queue.scratch(blocks);
  launch(queue, blend_momentum, blocks, kBlockThreads, muon, squares);
  with_element(muon.output.format, [&](auto element) {
    launch(queue, scale_to_unit_norm<decltype(element)>, blocks, kBlockThreads, muon, squares);
  });
}

}  // namespace digitlab::cuda
