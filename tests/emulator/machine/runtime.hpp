#pragma once

#include <functional>

#include <cuda_runtime.h>

// What the parts of the emulated runtime share.

namespace emulator {

// Returns the error, and keeps it for cudaGetLastError.
cudaError_t report(cudaError_t error);

// Runs the work at once, or adds it to the graph that the stream is capturing.
cudaError_t submit(cudaStream_t stream, std::function<void()> work);

// For a call that no graph can hold. If the stream is capturing, this spoils the capture and fails.
cudaError_t refuse_if_capturing(cudaStream_t stream);

// For allocating and freeing, which spoil and are refused by every capture whose mode says so.
cudaError_t refuse_if_unsafe();

}  // namespace emulator
