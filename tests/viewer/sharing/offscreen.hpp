#pragma once

#include <cstdint>
#include <functional>
#include <vector>

namespace digitlab::test {

// A current OpenGL 3.3 context that needs no display.
class Offscreen {
 public:
  // It lies on CUDA's first device, or else on any. Having none is an Error.
  Offscreen(int width, int height, bool on_cuda_device);
  Offscreen(const Offscreen&) = delete;
  Offscreen& operator=(const Offscreen&) = delete;
  ~Offscreen();

  // What `draw` leaves on black, as gl::read_pixels gives it.
  std::vector<std::uint8_t> render(const std::function<void()>& draw) const;

 private:
  int width_;
  int height_;
  void* display_;
};

}  // namespace digitlab::test
