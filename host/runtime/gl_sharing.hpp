#pragma once

#include <cstddef>
#include <memory>
#include <span>

#include "host/runtime/backend.hpp"

namespace digitlab {

// `count` floats in a back end's memory, and where they go in a GL buffer.
struct FloatRun {
  const float* source = nullptr;
  std::size_t offset = 0;  // in floats
  std::size_t count = 0;
};

// A GL buffer that a CUDA back end writes without passing through the host. The buffer's GL context
// must be current whenever this is made, used or destroyed. It must not outlive the back end, nor
// the buffer's storage: destroy it before glBufferData or glDeleteBuffers.
class SharedBuffer {
 public:
  virtual ~SharedBuffer() = default;

  // Comes after the back end's queued work and before later GL commands, without waiting for
  // either. The rest of the buffer keeps its contents. A run past the buffer's end is an Error.
  virtual void write(std::span<const FloatRun> runs) = 0;
};

// `gl_buffer` is a GLuint that already has storage. Where it cannot be shared, as with a CPU back
// end, WSL2 or GL on another GPU, the Error gives the reason and the back end stays usable.
std::unique_ptr<SharedBuffer> share_gl_buffer(Backend& backend, unsigned int gl_buffer);

}  // namespace digitlab
