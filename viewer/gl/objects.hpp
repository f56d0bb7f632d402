#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "viewer/widgets/rect.hpp"

// Owners of GL objects. Each is made and destroyed while the window's context is current.

namespace digitlab::viewer::gl {

enum class Kind { buffer, texture, vertex_array, framebuffer, program };

unsigned create(Kind kind);
void destroy(Kind kind, unsigned id);

template <Kind kind>
class Object {
 public:
  Object() : id_(create(kind)) {}
  Object(Object&& other) noexcept : id_(std::exchange(other.id_, 0)) {}
  Object& operator=(Object&& other) noexcept {
    std::swap(id_, other.id_);
    return *this;
  }
  ~Object() { destroy(kind, id_); }

  unsigned id() const { return id_; }

 private:
  unsigned id_;
};

using Buffer = Object<Kind::buffer>;
using Texture = Object<Kind::texture>;
using VertexArray = Object<Kind::vertex_array>;
using Framebuffer = Object<Kind::framebuffer>;
using Program = Object<Kind::program>;

// From GLSL 3.30 without its version line. The compiler's complaint is an Error.
Program link_program(const std::string& vertex_shader, const std::string& fragment_shader);

// Pixels of a framebuffer, counted from its lower left corner.
struct Region {
  int x = 0;
  int y = 0;
  int width = 0;
  int height = 0;
};

// The pixels under an area of the window.
Region region_of(Rect area);

// Red, green and blue bytes, with the bottom row first.
std::vector<std::uint8_t> read_pixels(Region region);

}  // namespace digitlab::viewer::gl
