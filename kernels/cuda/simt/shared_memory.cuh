#pragma once

#include <cuda_runtime.h>

namespace digitlab::cuda {

// The block's one object of this type, in shared memory. It starts with undefined contents.
template <class Contents>
__device__ __forceinline__ Contents& shared_memory() {
  __shared__ __align__(16) unsigned char bytes[sizeof(Contents)];
  return *reinterpret_cast<Contents*>(bytes);
}

}  // namespace digitlab::cuda
