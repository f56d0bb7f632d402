#pragma once

#include <cstdint>

#include "kernels/cuda/enqueue.hpp"
#include "kernels/cuda/simt/launch.cuh"
#include "kernels/cuda/simt/load_ahead.cuh"
#include "kernels/cuda/simt/pack.cuh"
#include "kernels/cuda/simt/warp.cuh"

// How the pointwise kernels divide a [positions][channels] tensor, and sum down its channels.
//
// A thread stays with one pack of channels, so it loads their parameters once and keeps their sums
// in registers. Along x, threads and blocks take different channels; along y, different positions.
// When one row of blocks, a "part", covers all positions, a block's sums are already the totals.
// With more parts, each leaves its sums in memory for the next kernel to add up.

namespace digitlab::cuda {

// The most that one block has.
inline constexpr int kStripThreads = 512;
inline constexpr int kStripChannels = 32;

inline constexpr int kMostPositionsInOnePart = 1024;

struct StripGrid {
  dim3 blocks;
  dim3 threads;

  StripGrid(const Pointwise& chain, int pack_width, bool sums, int multiprocessors) {
    const int packs = chain.channels / pack_width;
    int across = 1;
    while (across < packs && across * pack_width < kStripChannels) across *= 2;
    // A few more turns of a loop cost less than a second launch, and narrow strips need fewer.
    const bool one_part = sums && chain.positions <= kMostPositionsInOnePart;
    while (one_part && across * pack_width > 8 && across * chain.positions > kStripThreads)
      across /= 2;
    const int down = at_most<std::int64_t>(
        round_up<std::int64_t>(chain.positions, kWarpSize / across), kStripThreads / across);
    const int strips = ceil_div(packs, across);
    const int most_parts = one_part ? 1 : at_least(multiprocessors / strips, 1);
    blocks = dim3(strips,
                  at_most<std::int64_t>(ceil_div<std::int64_t>(chain.positions, down), most_parts));
    threads = dim3(across, down);
  }

  int parts() const { return blocks.y; }

  // Launches the kernel that leaves `count` sums a channel, unless one part makes it needless.
  template <class Kernel, class Operation>
  NormParts sum_in_parts(Queue& queue, Kernel kernel, const Operation& operation, int count) const {
    if (parts() == 1) return {};
    float* sums = queue.scratch(parts() * count * operation.chain.channels);
    launch(queue, kernel, blocks, threads, operation, sums);
    return {sums, parts()};
  }
};

// kCount sums for each channel of a pack.
template <int kCount, int kWidth>
struct ChannelSums {
  Floats<kWidth> of[kCount];
};

template <int kWidth>
class ChannelStrip {
 public:
  __device__ __forceinline__ explicit ChannelStrip(const Pointwise& chain)
      : packs_(chain.channels / kWidth),
        pack_(at_most<int>(thread_number(), packs_ - 1)),
        // Threads past the last channel have no positions, but still come to the barriers.
        positions_(thread_number() < packs_ ? chain.positions : 0) {}

  __device__ __forceinline__ int pack() const { return pack_; }
  __device__ __forceinline__ int channel(int i) const { return pack_ * kWidth + i; }

  // True for one of all the threads with these channels.
  __device__ __forceinline__ bool leads() const { return leads_in_block() && blockIdx.y == 0; }

  // Calls `use(index, load(index))` for each of this thread's packs.
  template <class Load, class Use>
  __device__ __forceinline__ void for_each(Load load, Use use) const {
    const std::int64_t position = blockIdx.y * blockDim.y + threadIdx.y;
    const std::int64_t stride = std::int64_t{gridDim.y} * blockDim.y * packs_;
    load_ahead(position * packs_ + pack_, positions_ * packs_, stride, load, use);
  }

  // Turns each thread's sums into its block's: within each warp first, then across the warps.
  template <int kCount>
  __device__ __forceinline__ void add_across_block(ChannelSums<kCount, kWidth>& sums) const {
    static_assert(kStripChannels <= kWarpSize);
    auto& shared = shared_memory<float[kCount][kStripThreads / kWarpSize][kStripChannels]>();
    const int across = blockDim.x;
    const int warps = across * blockDim.y / kWarpSize;
    for_each_sum(sums, [&](int k, int column, float& sum) {
      sum = warp_sum(sum, across);
      if (lane() < across) shared[k][warp()][column] = sum;
    });
    __syncthreads();
    for (int k = warp(); k < kCount && lane() < across * kWidth; k += warps) {
      float total = 0.0f;
      for (int other = 0; other < warps; ++other) total += shared[k][other][lane()];
      shared[k][0][lane()] = total;
    }
    __syncthreads();
    for_each_sum(sums, [&](int k, int column, float& sum) { sum = shared[k][0][column]; });
  }

  // `parts` is [part][kCount][channels].
  template <int kCount>
  __device__ __forceinline__ void store_part(const ChannelSums<kCount, kWidth>& sums,
                                             float* parts) const {
    if (!leads_in_block()) return;
    for (int k = 0; k < kCount; ++k) {
      float* row = parts + (blockIdx.y * kCount + k) * packs_ * kWidth;
      for (int i = 0; i < kWidth; ++i) row[channel(i)] = sums.of[k][i];
    }
  }

  // This thread's share of the first `wanted` sums that an earlier kernel stored.
  template <int kCount>
  __device__ __forceinline__ ChannelSums<kCount, kWidth> load_parts(const NormParts& parts,
                                                                    int wanted = kCount) const {
    ChannelSums<kCount, kWidth> sums{};
    const auto* packs = reinterpret_cast<const Floats<kWidth>*>(parts.values);
#pragma unroll 3
    for (int part = threadIdx.y; part < parts.count; part += blockDim.y) {
#pragma unroll
      for (int k = 0; k < kCount; ++k) {
        if (k >= wanted) continue;
        const Floats<kWidth> stored = packs[(part * kCount + k) * packs_ + pack_];
        for (int i = 0; i < kWidth; ++i) sums.of[k][i] += stored[i];
      }
    }
    return sums;
  }

 private:
  __device__ __forceinline__ bool leads_in_block() const {
    return threadIdx.y == 0 && positions_ > 0;
  }

  template <int kCount, class Use>
  __device__ __forceinline__ static void for_each_sum(ChannelSums<kCount, kWidth>& sums, Use use) {
#pragma unroll
    for (int k = 0; k < kCount; ++k) {
#pragma unroll
      for (int i = 0; i < kWidth; ++i) use(k, threadIdx.x * kWidth + i, sums.of[k][i]);
    }
  }

  int packs_;
  int pack_;
  std::int64_t positions_;
};

}  // namespace digitlab::cuda
