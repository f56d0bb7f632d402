#pragma once

#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <type_traits>

#include <cuda_runtime.h>

namespace digitlab::cuda {

// CUDA's own words for an error, and its name to search for.
std::string describe(cudaError_t error);

// Throws an Error that says what could not be done, as in check(..., "copy to the GPU").
void check(cudaError_t result, std::string_view action);

template <auto kDestroy>
struct DestroyWith {
  void operator()(auto* handle) const { kDestroy(handle); }
};

template <class Handle, auto kDestroy>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, DestroyWith<kDestroy>>;

using Stream = Owned<cudaStream_t, cudaStreamDestroy>;
using Event = Owned<cudaEvent_t, cudaEventDestroy>;

Stream make_stream();
Event make_event();

// Waiting for the whole GPU, as freeing memory and closing cuBLAS do, is forbidden while any thread
// captures a graph. Both sides hold this lock.
std::unique_lock<std::mutex> lock_out_captures();

}  // namespace digitlab::cuda
