#pragma once

#include <cuda_runtime.h>

namespace digitlab::cuda {

template <class Contents>
Contents& shared_memory() {
  static constexpr std::size_t kBytes = sizeof(Contents);  // its address stands for the type
  return *static_cast<Contents*>(emulator::shared_object(&kBytes));
}

inline void* dynamic_shared_memory() { return emulator::dynamic_shared_object(); }

}  // namespace digitlab::cuda
