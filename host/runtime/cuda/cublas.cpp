#include "host/runtime/cuda/cublas.hpp"

#include <cublas_v2.h>
#include <dlfcn.h>

#include "host/runtime/cuda/resources.hpp"
#include "host/support/error.hpp"

namespace digitlab::cuda {
namespace {

// The header overloads this name, so its type has to be spelled out.
using GemmEx = cublasStatus_t(cublasHandle_t, cublasOperation_t, cublasOperation_t, int, int, int,
                              const void*, const void*, cudaDataType, int, const void*,
                              cudaDataType, int, const void*, void*, cudaDataType, int,
                              cublasComputeType_t, cublasGemmAlgo_t);
static_assert(sizeof(static_cast<GemmEx*>(cublasGemmEx)) != 0);

struct Library {
  decltype(cublasCreate_v2)* create;
  decltype(cublasDestroy_v2)* destroy;
  decltype(cublasSetMathMode)* set_math_mode;
  decltype(cublasSetStream_v2)* set_stream;
  decltype(cublasSetWorkspace_v2)* set_workspace;
  decltype(cublasGetStatusString)* status_text;
  GemmEx* gemm;
};

Library open_library() {
  // The program's RUNPATH leads to the copy that it was built with.
  const std::string name = fmt::format("libcublas.so.{}", CUBLAS_VER_MAJOR);
  void* file = dlopen(name.c_str(), RTLD_NOW | RTLD_LOCAL);
  if (file == nullptr) throw Error("cuBLAS cannot be loaded: {}", dlerror());
  const auto find = [&]<class Function>(Function*& function, const char* symbol) {
    function = reinterpret_cast<Function*>(dlsym(file, symbol));
    if (function == nullptr) throw Error("{} has no function {}", name, symbol);
  };
  Library library{};
  find(library.create, "cublasCreate_v2");
  find(library.destroy, "cublasDestroy_v2");
  find(library.set_math_mode, "cublasSetMathMode");
  find(library.set_stream, "cublasSetStream_v2");
  find(library.set_workspace, "cublasSetWorkspace_v2");
  find(library.status_text, "cublasGetStatusString");
  find(library.gemm, "cublasGemmEx");
  return library;
}

const Library& library() {
  static const Library opened = open_library();
  return opened;
}

void require(cublasStatus_t status, std::string_view action) {
  if (status == CUBLAS_STATUS_SUCCESS) return;
  throw Error("cuBLAS cannot {}: {}", action, library().status_text(status));
}

cudaDataType type_of(View view) { return view.format == Format::f16 ? CUDA_R_16F : CUDA_R_32F; }

cublasOperation_t operation_on(const Matrix& matrix) {
  return matrix.transposed ? CUBLAS_OP_T : CUBLAS_OP_N;
}

}  // namespace

void load_cublas() { library(); }

Cublas::Cublas() {
  const auto lock = lock_out_captures();
  cublasHandle_t handle = nullptr;
  require(library().create(&handle), "start");
  handle_ = {handle, [destroy = library().destroy](cublasHandle_t closed) {
               const auto closing = lock_out_captures();
               destroy(closed);
             }};
}

void Cublas::multiply(const MatrixProduct& product, cudaStream_t stream,
                      std::span<std::byte> workspace) {
  const Library& cublas = library();
  // The default mode never rounds fp32 to TF32. This flag keeps partial sums of halves in fp32 too.
  require(cublas.set_math_mode(handle_.get(), CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION),
          "set its precision");
  // In this order, because setting the stream discards the workspace.
  require(cublas.set_stream(handle_.get(), stream), "use a stream");
  require(cublas.set_workspace(handle_.get(), workspace.data(), workspace.size()),
          "use its workspace");

  // cuBLAS is column-major, so it sees each of our matrices as its transpose. It is therefore asked
  // for output^T = right^T * left^T.
  const Matrix& left = product.left;
  const Matrix& right = product.right;
  const int left_row_length = left.transposed ? product.rows : product.depth;
  const int right_row_length = right.transposed ? product.depth : product.columns;
  require(
      cublas.gemm(handle_.get(), operation_on(right), operation_on(left), product.columns,
                  product.rows, product.depth, &product.alpha, right.values.data,
                  type_of(right.values), right_row_length, left.values.data, type_of(left.values),
                  left_row_length, &product.beta, product.output.data, type_of(product.output),
                  product.columns, CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT),
      "multiply two matrices");
}

}  // namespace digitlab::cuda
