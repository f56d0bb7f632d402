// Muon's momentum, scaled to a norm of one for the matrix products that follow. No entry can be
// scaled until all are known, so it takes two kernels. Several matrices can share them.

#include "kernels/cuda/enqueue.hpp"
#include "kernels/cuda/fused.hpp"
#include "kernels/cuda/simt/block_group.cuh"
#include "kernels/cuda/simt/launch.cuh"
#include "kernels/cuda/simt/pack.cuh"
#include "kernels/cuda/simt/warp.cuh"

namespace digitlab::cuda {
namespace {

using Momenta = BlockGroup<MuonMomentum, SideBySide<MuonMomentum>::kMost>;

template <class Use>
__device__ __forceinline__ void for_each_entry(const Momenta::Share& share, Use use) {
  const int stride = share.blocks * kBlockThreads;
  for (int i = share.block * kBlockThreads + threadIdx.x; i < share.job.count; i += stride) use(i);
}

// Leaves the blend in place of the gradient, and each block's sum of squares in `squares`.
__global__ void blend_momentum(const __grid_constant__ Momenta matrices, float* squares) {
  const auto share = matrices.mine();
  const MuonMomentum& muon = share.job;
  float sum = 0.0f;
  for_each_entry(share, [&](int i) {
    const float blend =
        muon_blend(muon.beta, muon.gradient[i] * muon.gradient_unscale, muon.momentum[i]);
    muon.gradient[i] = blend;
    sum += blend * blend;
  });
  sum = block_sum(sum);
  if (threadIdx.x == 0) squares[blockIdx.x] = sum;
}

// Every block adds up its matrix's squares for itself, in the same order.
template <class Element>
__global__ void scale_to_unit_norm(const __grid_constant__ Momenta matrices, const float* squares) {
  const auto share = matrices.mine();
  const MuonMomentum& muon = share.job;
  squares += blockIdx.x - share.block;
  float sum = 0.0f;
  for (int block = threadIdx.x; block < share.blocks; block += kBlockThreads) sum += squares[block];
  const float scale = muon_scale(block_sum(sum));
  for_each_entry(share,
                 [&](int i) { store(muon.output.as<Element>()[i], muon.gradient[i] * scale); });
}

}  // namespace

void enqueue(Queue& queue, const SideBySide<MuonMomentum>& momenta) {
  Momenta group;
  for (const MuonMomentum& muon : momenta.steps) {
    group.add(muon, at_most(ceil_div(muon.count, kBlockThreads), 4 * queue.multiprocessors()));
  }
  float* squares = queue.scratch(group.blocks());
  launch(queue, blend_momentum, group.blocks(), kBlockThreads, group, squares);
  with_element(momenta.steps[0].output.format, [&]<class Element>(Element /*element*/) {
    launch(queue, scale_to_unit_norm<Element>, group.blocks(), kBlockThreads, group, squares);
  });
}

void enqueue(Queue& queue, const MuonMomentum& muon) {
  enqueue(queue, SideBySide<MuonMomentum>{{muon}});
}

}  // namespace digitlab::cuda
