#pragma once

#include <cstdint>

#include "kernels/cuda/queue.hpp"

namespace digitlab::cuda {

// The only place that starts a kernel. One with dynamic shared memory must have no static.
template <class... Parameters, class... Arguments>
void launch_with_shared_memory(Queue& queue, void (*kernel)(Parameters...), dim3 blocks,
                               dim3 threads, std::size_t bytes, const Arguments&... arguments) {
  cudaLaunchConfig_t config{};
  config.gridDim = blocks;
  config.blockDim = threads;
  config.dynamicSmemBytes = bytes;
  config.stream = queue.begin_launch();
  if (config.stream == nullptr) return;
  // The allowance is the kernel's, in every graph that holds it, so it is always set to the most.
  const cudaError_t allowed =
      bytes == 0 ? cudaSuccess
                 : cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                        static_cast<int>(queue.most_shared_bytes()));
  queue.end_launch(allowed == cudaSuccess ? cudaLaunchKernelEx(&config, kernel, arguments...)
                                          : allowed);
}

template <class Kernel, class... Arguments>
void launch(Queue& queue, Kernel kernel, dim3 blocks, dim3 threads, const Arguments&... arguments) {
  launch_with_shared_memory(queue, kernel, blocks, threads, 0, arguments...);
}

inline constexpr int kBlockThreads = 256;

// Starts at least `count` threads in a line. Each finds its place with thread_number().
template <class Kernel, class... Arguments>
void launch_threads(Queue& queue, Kernel kernel, std::int64_t count,
                    const Arguments&... arguments) {
  const auto blocks = static_cast<unsigned>(ceil_div<std::int64_t>(count, kBlockThreads));
  if (blocks > 0) launch(queue, kernel, blocks, kBlockThreads, arguments...);
}

__device__ __forceinline__ std::int64_t thread_number() {
  return std::int64_t{blockIdx.x} * blockDim.x + threadIdx.x;
}

}  // namespace digitlab::cuda
