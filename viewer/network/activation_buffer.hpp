#pragma once

#include <memory>
#include <string>

#include "host/runtime/gl_sharing.hpp"
#include "host/train/probe.hpp"
#include "viewer/gl/objects.hpp"

namespace digitlab::viewer {

// A probe's activations and then its gradients, in one GL buffer that shaders read as a texture.
// A CUDA back end writes it directly where the driver allows; otherwise it is filled by upload.
class ActivationBuffer {
 public:
  // `count` is the probe's value_count(). The back end must outlive the buffer.
  ActivationBuffer(Backend& backend, int count, bool may_share = true);

  void fill(const Probe& probe, bool with_gradients);

  int gradient_offset() const { return count_; }
  unsigned texture() const { return texture_.id(); }
  bool shared() const { return shared_ != nullptr; }
  const std::string& why_upload() const { return why_upload_; }

 private:
  void upload(const Probe& probe, bool with_gradients);

  int count_;
  gl::Buffer buffer_;
  gl::Texture texture_;
  std::unique_ptr<SharedBuffer> shared_;  // after the buffer, so that it is destroyed first
  std::string why_upload_;
};

}  // namespace digitlab::viewer
