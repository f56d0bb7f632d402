// Adds up what the blocks of earlier kernels summed apart. Atomic additions would need no such
// kernel, but they land in any order, and then no two runs give the same bits.
//
// A thread that has added up a gradient can go on to update its parameter. So in the fused plan
// this is the optimiser's kernel too, and a gradient that is already whole is a sum of one part.

#include <algorithm>

#include "kernels/cuda/fused.hpp"
#include "kernels/cuda/loss_row.cuh"
#include "kernels/cuda/simt/block_group.cuh"
#include "kernels/cuda/simt/launch.cuh"
#include "kernels/cuda/simt/warp.cuh"
#include "kernels/cuda/take_step.cuh"

namespace digitlab::cuda {
namespace {

struct Stretch {
  PartialSums sums;  // with no `totals`, its one part is the total already
  int first_parameter;
  int down;  // how many threads share the parts of one total
};

using Stretches = BlockGroup<Stretch, 48>;

__device__ __forceinline__ void finish_loss(const PartialLoss& partial) {
  if (warp() != 0) return;
  StepRecord sums;
  for (int part = lane(); part < partial.parts; part += kWarpSize) {
    sums.loss += partial.values[part].loss;
    sums.correct += partial.values[part].correct;
  }
  sums = {warp_sum(sums.loss), warp_sum(sums.correct)};
  if (lane() == 0) record_step(partial.loss, sums);
}

// If there is a loss to finish, it has one more block.
__global__ void __launch_bounds__(kBlockThreads)
    add_parts(const __grid_constant__ Stretches stretches, PartialLoss loss, Update update) {
  if (blockIdx.x == stretches.blocks()) {
    finish_loss(loss);
    return;
  }
  const auto share = stretches.mine();
  const PartialSums& sums = share.job.sums;
  const int down = share.job.down;
  const int across = kBlockThreads / down;
  const int y = threadIdx.x / across;
  const int index = share.block * across + threadIdx.x % across;

  float sum = 0.0f;
  if (index < sums.count) {
#pragma unroll 8
    for (int part = y; part < sums.parts; part += down) {
      sum += sums.values[std::int64_t{part} * sums.count + index];
    }
  }
  auto& shares = shared_memory<float[kBlockThreads]>();
  if (down > 1) {
    shares[threadIdx.x] = sum;
    __syncthreads();
  }
  if (y != 0 || index >= sums.count) return;
  for (int other = 1; other < down; ++other) sum += shares[other * across + threadIdx.x];
  if (sums.totals != nullptr) sums.totals[index] = sum;
  if (update.count > 0) take_step(update, share.job.first_parameter + index, Floats<1>{sum});
}

// With an update, stretches of whole gradients fill the gaps, so that every parameter is in one.
std::vector<Stretch> stretches_of(const Totals& totals) {
  const Update& update = totals.update;
  std::vector<PartialSums> in_order = totals.sums;
  std::ranges::sort(in_order, {}, &PartialSums::totals);
  std::vector<Stretch> stretches;
  int covered = 0;
  const auto cover_up_to = [&](int end) {
    if (end > covered) {
      stretches.push_back({{update.gradients + covered, 1, end - covered}, covered, 1});
    }
  };
  for (const PartialSums& sums : in_order) {
    constexpr int kPartsEachThread = 8;
    Stretch stretch{sums, 0, 1};
    while (stretch.down < 32 && stretch.down * kPartsEachThread < sums.parts) stretch.down *= 2;
    if (update.count > 0) {
      stretch.first_parameter = static_cast<int>(sums.totals - update.gradients);
      cover_up_to(stretch.first_parameter);
      covered = stretch.first_parameter + sums.count;
    }
    stretches.push_back(stretch);
  }
  cover_up_to(update.count);
  return stretches;
}

}  // namespace

void enqueue(Queue& queue, const Totals& totals) {
  Stretches group;
  for (const Stretch& stretch : stretches_of(totals)) {
    if (group.is_full()) {
      launch(queue, add_parts, group.blocks(), kBlockThreads, group, PartialLoss{}, totals.update);
      group = {};
    }
    group.add(stretch, ceil_div(stretch.sums.count, kBlockThreads / stretch.down));
  }
  const unsigned blocks = group.blocks() + (totals.loss.parts > 0 ? 1 : 0);
  launch(queue, add_parts, blocks, kBlockThreads, group, totals.loss, totals.update);
}

}  // namespace digitlab::cuda
