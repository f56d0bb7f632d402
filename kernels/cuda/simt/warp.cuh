#pragma once

#include "kernels/cuda/simt/shared_memory.cuh"

namespace digitlab::cuda {

inline constexpr int kWarpSize = 32;
inline constexpr int kMostWarps = 32;  // in a block

// Blocks have one or two dimensions, and whole warps.
__device__ __forceinline__ int thread_in_block() { return threadIdx.y * blockDim.x + threadIdx.x; }
__device__ __forceinline__ int lane() { return thread_in_block() % kWarpSize; }
__device__ __forceinline__ int warp() { return thread_in_block() / kWarpSize; }

// The sum over the lanes that lie a multiple of `spacing`, a power of two, from this one.
template <class Number>
__device__ __forceinline__ Number warp_sum(Number value, int spacing = 1) {
#pragma unroll
  for (int distance = kWarpSize / 2; distance >= 1; distance /= 2) {
    if (distance >= spacing) value += __shfl_xor_sync(0xFFFFFFFFU, value, distance);
  }
  return value;
}

// The sum over a one-dimensional block, for all its threads. A kernel may take one of each type.
template <class Number>
__device__ __forceinline__ Number block_sum(Number value) {
  auto& warp_totals = shared_memory<Number[kMostWarps]>();
  value = warp_sum(value);
  if (lane() == 0) warp_totals[warp()] = value;
  __syncthreads();
  const int warps = blockDim.x / kWarpSize;
  return warp_sum(lane() < warps ? warp_totals[lane()] : Number{});
}

}  // namespace digitlab::cuda
