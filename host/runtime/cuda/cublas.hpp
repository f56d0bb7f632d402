#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <span>

#include <cuda_runtime.h>

#include "kernels/operations.hpp"

struct cublasContext;

namespace digitlab::cuda {

// cuBLAS is opened when a GPU first needs it. Linked in, its size would slow every command's start,
// and the program could not run on the CPU without it. Throws an Error if it is missing.
void load_cublas();

// A cuBLAS handle for the current GPU.
class Cublas {
 public:
  Cublas();

  // output = alpha * left * right + beta * output. Streams that run at once need a workspace each.
  void multiply(const MatrixProduct& product, cudaStream_t stream, std::span<std::byte> workspace);

 private:
  std::unique_ptr<cublasContext, std::function<void(cublasContext*)>> handle_;
};

}  // namespace digitlab::cuda
