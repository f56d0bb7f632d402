// Stands in for the CUDA back end in a build that leaves it out.

#include "host/runtime/devices.hpp"
#include "host/support/error.hpp"

namespace digitlab {

CudaStatus cuda_status(int /*ordinal*/) {
  return {.reason = "this build leaves CUDA out",
          .remedy = "build again with DIGITLAB_CUDA=13 ./run"};
}

std::unique_ptr<Backend> open_cuda(int ordinal) {
  throw Error("cannot use CUDA: {}", cuda_status(ordinal).reason);
}

}  // namespace digitlab
