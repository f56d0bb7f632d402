#include "kernels/cuda/enqueue.hpp"
#include "kernels/cuda/simt/launch.cuh"
#include "kernels/cuda/simt/pack.cuh"

namespace digitlab::cuda {
namespace {

template <class Element>
__global__ void copy_values(const Element* source, Element* destination, std::int64_t count) {
  const std::int64_t index = thread_number();
  if (index < count) destination[index] = source[index];
}

}  // namespace

void enqueue_copy(Queue& queue, View source, void* destination, std::int64_t count) {
  with_element(source.format, [&]<class Element>(Element /*element*/) {
    launch_threads(queue, copy_values<Element>, count, source.as<Element>(),
                   static_cast<Element*>(destination), count);
  });
}

cudaError_t try_loading_kernels() {
  cudaFuncAttributes attributes{};
  return cudaFuncGetAttributes(&attributes, copy_values<float>);
}

}  // namespace digitlab::cuda
