#include "viewer/network/activation_buffer.hpp"

#include <array>

#include <glad/glad.h>

#include "host/support/error.hpp"

namespace digitlab::viewer {

ActivationBuffer::ActivationBuffer(Backend& backend, int count, bool may_share) : count_(count) {
  GLint most = 0;
  glGetIntegerv(GL_MAX_TEXTURE_BUFFER_SIZE, &most);
  if (count > most / 2) {
    throw Error("the network has {} neurons; this graphics driver can show {}", count, most / 2);
  }
  glBindBuffer(GL_TEXTURE_BUFFER, buffer_.id());
  glBufferData(GL_TEXTURE_BUFFER, sizeof(float) * 2 * count, nullptr, GL_DYNAMIC_DRAW);
  glBindTexture(GL_TEXTURE_BUFFER, texture_.id());
  glTexBuffer(GL_TEXTURE_BUFFER, GL_R32F, buffer_.id());
  try {
    if (may_share) shared_ = share_gl_buffer(backend, buffer_.id());
  } catch (const Error& error) {
    why_upload_ = error.what();
  }
}

void ActivationBuffer::fill(const Probe& probe, bool with_gradients) {
  if (shared_) {
    const auto count = static_cast<std::size_t>(count_);
    const std::array runs = {FloatRun{probe.device_activations(), 0, count},
                             FloatRun{probe.device_gradients(), count, count}};
    try {
      shared_->write(std::span(runs).first(with_gradients ? 2 : 1));
      return;
    } catch (const Error& error) {
      why_upload_ = error.what();
      shared_.reset();
    }
  }
  upload(probe, with_gradients);
}

void ActivationBuffer::upload(const Probe& probe, bool with_gradients) {
  const Slice all{0, count_};
  const GLsizeiptr bytes = sizeof(float) * count_;
  glBindBuffer(GL_TEXTURE_BUFFER, buffer_.id());
  glBufferSubData(GL_TEXTURE_BUFFER, 0, bytes, probe.activations(all).data());
  if (with_gradients) glBufferSubData(GL_TEXTURE_BUFFER, bytes, bytes, probe.gradients(all).data());
}

}  // namespace digitlab::viewer
