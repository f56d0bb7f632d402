#include "host/runtime/gl_sharing.hpp"

#include "host/runtime/cuda/queues.hpp"
#include "host/support/error.hpp"
#include "kernels/cuda/enqueue.hpp"

// From cuda_gl_interop.h, which would make every build need OpenGL's headers.
extern "C" cudaError_t cudaGraphicsGLRegisterBuffer(cudaGraphicsResource_t* resource,
                                                    unsigned int buffer, unsigned int flags);

namespace digitlab {
namespace {

using Registration = cuda::Owned<cudaGraphicsResource_t, cudaGraphicsUnregisterResource>;

class RegisteredBuffer final : public SharedBuffer {
 public:
  RegisteredBuffer(cuda::CudaBackend& backend, Registration registration)
      : backend_(backend), registration_(std::move(registration)) {}

  ~RegisteredBuffer() override {
    const auto lock = cuda::lock_out_captures();
    registration_.reset();
  }

  void write(std::span<const FloatRun> runs) override {
    backend_.make_current();
    cudaGraphicsResource_t resource = registration_.get();
    cuda::check(cudaGraphicsMapResources(1, &resource, backend_.stream()), "map a GL buffer");
    try {
      write_mapped(runs);
    } catch (...) {
      cudaGraphicsUnmapResources(1, &resource, backend_.stream());
      throw;
    }
    cuda::check(cudaGraphicsUnmapResources(1, &resource, backend_.stream()), "unmap a GL buffer");
  }

 private:
  // The address may change with every mapping, so these launches cannot be part of a graph.
  void write_mapped(std::span<const FloatRun> runs) {
    void* start = nullptr;
    std::size_t bytes = 0;
    cuda::check(cudaGraphicsResourceGetMappedPointer(&start, &bytes, registration_.get()),
                "find a mapped GL buffer");
    const std::size_t capacity = bytes / sizeof(float);
    cuda::StreamQueue queue(backend_);
    for (const auto& [source, offset, count] : runs) {
      if (offset > capacity || count > capacity - offset) {
        throw Error("{} values at {} do not fit into a GL buffer of {}", count, offset, capacity);
      }
      cuda::enqueue_copy(queue, View{const_cast<float*>(source)},
                         static_cast<float*>(start) + offset, count);
    }
  }

  cuda::CudaBackend& backend_;
  Registration registration_;
};

}  // namespace

std::unique_ptr<SharedBuffer> share_gl_buffer(Backend& backend, unsigned int gl_buffer) {
  auto* gpu = dynamic_cast<cuda::CudaBackend*>(&backend);
  if (gpu == nullptr) throw Error("the model runs on the CPU");
  gpu->make_current();
  cudaGraphicsResource_t resource = nullptr;
  const auto lock = cuda::lock_out_captures();
  if (const auto error =
          cudaGraphicsGLRegisterBuffer(&resource, gl_buffer, cudaGraphicsRegisterFlagsNone)) {
    cudaGetLastError();
    throw Error(
        "CUDA cannot reach OpenGL's buffers ({}), as happens under WSL2, on a remote desktop, "
        "or when another GPU draws the window",
        cudaGetErrorName(error));
  }
  return std::make_unique<RegisteredBuffer>(*gpu, Registration(resource));
}

}  // namespace digitlab
