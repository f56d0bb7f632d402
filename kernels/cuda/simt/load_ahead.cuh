#pragma once

#include <cuda_runtime.h>

#include "kernels/math/portable.hpp"

namespace digitlab::cuda {

// Calls `use(at, load(at))` for every `stride`th index from `begin` to `end`. Several loads are
// started before the first is used, so that they wait for memory together.
template <class Index, class Load, class Use>
__device__ __forceinline__ void load_ahead(Index begin, Index end, Index stride, Load load,
                                           Use use) {
  constexpr int kAtOnce = 4;
#pragma unroll 1
  for (Index first = begin; first < end; first += kAtOnce * stride) {
    decltype(load(first)) loaded[kAtOnce]{};
#pragma unroll
    for (int i = 0; i < kAtOnce; ++i) {
      if (first + i * stride < end) loaded[i] = load(first + i * stride);
    }
    // The queue moves up, because registers cannot be indexed and `use` is too long to unroll.
#pragma unroll 1
    for (Index at = first; at < at_most(end, first + kAtOnce * stride); at += stride) {
      use(at, loaded[0]);
#pragma unroll
      for (int i = 1; i < kAtOnce; ++i) loaded[i - 1] = loaded[i];
    }
  }
}

}  // namespace digitlab::cuda
