#pragma once

#include <cuda_runtime.h>

namespace digitlab::cuda {

// The block's one object of this type, in shared memory. It starts with undefined contents.
template <class Contents>
__device__ __forceinline__ Contents& shared_memory() {
  __shared__ __align__(16) unsigned char bytes[sizeof(Contents)];
  return *reinterpret_cast<Contents*>(bytes);
}

// Shared memory whose size the launch gives. It may pass the 48 KiB that static objects can have.
__device__ __forceinline__ void* dynamic_shared_memory() {
  extern __shared__ __align__(16) unsigned char dynamic_bytes[];
  return dynamic_bytes;
}

}  // namespace digitlab::cuda
