#pragma once

#include <cstdint>

#include "kernels/cuda/simt/pack.cuh"
#include "kernels/cuda/simt/ptx.cuh"
#include "kernels/cuda/simt/warp.cuh"

// A warp's product of 16 x 16 matrices, and the copies that feed it, from Turing on.

namespace digitlab::cuda {

// A fragment is one lane's share of a matrix that is spread over the warp's registers.
inline constexpr int kFragmentSize = 16;

// An operand's "side" is the axis that it shares with the product, and its "depth" the one that is
// summed over. It can be stored either way round.
enum class Layout { side_by_depth, depth_by_side };

struct LeftFragment {
  std::uint32_t pairs[4];
};

struct RightFragment {
  std::uint32_t pairs[4];
};

// values[half][i] is the product's entry at row(i) and column(half, i).
struct SumFragment {
  float values[2][4];

  __device__ __forceinline__ static int row(int i) { return lane() / 4 + 8 * (i / 2); }
  __device__ __forceinline__ static int column(int half, int i) {
    return 8 * half + 2 * (lane() % 4) + i % 2;
  }
};

// Loads the four 8 x 8 quarters of an operand from a tile in shared memory. `side_steps` and
// `depth_steps` say which quarter this lane's group of eight points at.
template <Layout kLayout, class Tile>
__device__ __forceinline__ void load_quarters(std::uint32_t (&pairs)[4], const Tile& tile, int side,
                                              int depth, int side_steps, int depth_steps) {
  side += 8 * side_steps;
  depth += 8 * depth_steps;
  if constexpr (kLayout == Layout::side_by_depth) {
    ptx::ldmatrix_x4(pairs, &tile[side + lane() % 8][depth]);
  } else {
    ptx::ldmatrix_x4_trans(pairs, &tile[depth + lane() % 8][side]);
  }
}

// mma.sync wants the left operand's quarters side first, and the right one's depth first.
template <Layout kLayout, class Tile>
__device__ __forceinline__ LeftFragment load_left(const Tile& tile, int side, int depth) {
  LeftFragment fragment;
  load_quarters<kLayout>(fragment.pairs, tile, side, depth, lane() / 8 % 2, lane() / 16);
  return fragment;
}

template <Layout kLayout, class Tile>
__device__ __forceinline__ RightFragment load_right(const Tile& tile, int side, int depth) {
  RightFragment fragment;
  load_quarters<kLayout>(fragment.pairs, tile, side, depth, lane() / 16, lane() / 8 % 2);
  return fragment;
}

__device__ __forceinline__ void multiply_add(SumFragment& sums, const LeftFragment& left,
                                             const RightFragment& right) {
  const auto& a = left.pairs;
  const auto& b = right.pairs;
#pragma unroll
  for (int half = 0; half < 2; ++half) {
    if (ptx::has_ampere_instructions()) {
      ptx::mma_m16n8k16(sums.values[half], a, {b[2 * half], b[2 * half + 1]});
    } else {
      ptx::mma_m16n8k8(sums.values[half], {a[0], a[1]}, b[2 * half]);
      ptx::mma_m16n8k8(sums.values[half], {a[2], a[3]}, b[2 * half + 1]);
    }
  }
}

// The widest copy: 16 bytes.
using Chunk = Pack<__half, 8>;

// Starts to fill `to`, in shared memory, from `from` or with zeros. Turing copies at once.
__device__ __forceinline__ void start_copy(Chunk& to, const __half* from, bool zeros) {
  if (ptx::has_ampere_instructions()) {
    ptx::cp_async_16(&to, from, zeros ? 0 : 16);
  } else {
    uint4 bits{};
    if (!zeros) bits = *reinterpret_cast<const uint4*>(from);
    reinterpret_cast<uint4&>(to) = bits;
  }
}

__device__ __forceinline__ void close_copy_group() {
  if (ptx::has_ampere_instructions()) ptx::cp_async_commit_group();
}

// Covers this thread's own copies only: other threads may read them after a barrier.
template <int kPending>
__device__ __forceinline__ void wait_for_older_copy_groups() {
  if (ptx::has_ampere_instructions()) ptx::cp_async_wait_group<kPending>();
}

}  // namespace digitlab::cuda
