#include "tests/viewer/sharing/offscreen.hpp"

#include <array>
#include <span>

#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <glad/glad.h>

#include "host/support/error.hpp"
#include "viewer/gl/objects.hpp"

namespace digitlab::test {
namespace {

EGLDisplay open_display(bool on_cuda_device) {
  const auto list_devices =
      reinterpret_cast<PFNEGLQUERYDEVICESEXTPROC>(eglGetProcAddress("eglQueryDevicesEXT"));
  const auto ask_device = reinterpret_cast<PFNEGLQUERYDEVICEATTRIBEXTPROC>(
      eglGetProcAddress("eglQueryDeviceAttribEXT"));
  std::array<EGLDeviceEXT, 32> devices{};
  EGLint count = 0;
  if (list_devices && ask_device) list_devices(devices.size(), devices.data(), &count);
  for (EGLDeviceEXT device : std::span(devices).first(count)) {
    EGLAttrib ordinal = -1;
    ask_device(device, EGL_CUDA_DEVICE_NV, &ordinal);  // other vendors leave it unset
    if (on_cuda_device && ordinal != 0) continue;
    EGLDisplay display = eglGetPlatformDisplay(EGL_PLATFORM_DEVICE_EXT, device, nullptr);
    if (eglInitialize(display, nullptr, nullptr)) return display;
  }
  throw Error("EGL offers no {}", on_cuda_device ? "device of NVIDIA's graphics driver" : "device");
}

}  // namespace

Offscreen::Offscreen(int width, int height, bool on_cuda_device)
    : width_(width), height_(height), display_(open_display(on_cuda_device)) {
  // clang-format off
  const EGLint wanted[] = {EGL_SURFACE_TYPE, EGL_PBUFFER_BIT, EGL_RENDERABLE_TYPE, EGL_OPENGL_BIT,
                           EGL_RED_SIZE, 8, EGL_GREEN_SIZE, 8, EGL_BLUE_SIZE, 8, EGL_ALPHA_SIZE, 8,
                           EGL_NONE};
  const EGLint version[] = {EGL_CONTEXT_MAJOR_VERSION, 3, EGL_CONTEXT_MINOR_VERSION, 3, EGL_NONE};
  // clang-format on
  const EGLint size[] = {EGL_WIDTH, width, EGL_HEIGHT, height, EGL_NONE};
  EGLConfig config = nullptr;
  EGLint found = 0;
  eglBindAPI(EGL_OPENGL_API);
  eglChooseConfig(display_, wanted, &config, 1, &found);
  EGLSurface surface = eglCreatePbufferSurface(display_, config, size);
  EGLContext context = eglCreateContext(display_, config, EGL_NO_CONTEXT, version);
  if (!context || !eglMakeCurrent(display_, surface, surface, context)) {
    throw Error("EGL gives no OpenGL 3.3 context (error {:#x})", eglGetError());
  }
  gladLoadGLLoader(reinterpret_cast<GLADloadproc>(eglGetProcAddress));
}

Offscreen::~Offscreen() {
  eglMakeCurrent(display_, EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT);
  eglTerminate(display_);
}

std::vector<std::uint8_t> Offscreen::render(const std::function<void()>& draw) const {
  glViewport(0, 0, width_, height_);
  glClearColor(0, 0, 0, 1);
  glClear(GL_COLOR_BUFFER_BIT);
  draw();
  if (const GLenum error = glGetError()) throw Error("GL error {:#x}", error);
  return viewer::gl::read_pixels({0, 0, width_, height_});
}

}  // namespace digitlab::test
