#include "viewer/gl/objects.hpp"

#include <array>

#include <glad/glad.h>

#include "host/support/error.hpp"

namespace digitlab::viewer::gl {
namespace {

using Log = std::array<char, 1024>;

void attach_shader(GLuint program, GLenum type, const std::string& source) {
  const std::array parts = {"#version 330 core\n", source.c_str()};
  const GLuint shader = glCreateShader(type);
  glShaderSource(shader, parts.size(), parts.data(), nullptr);
  glCompileShader(shader);
  GLint compiled = GL_FALSE;
  glGetShaderiv(shader, GL_COMPILE_STATUS, &compiled);
  Log log{};
  glGetShaderInfoLog(shader, log.size(), nullptr, log.data());
  glAttachShader(program, shader);
  glDeleteShader(shader);  // it goes when the program does
  if (!compiled) throw Error("the graphics driver refused a shader: {}", log.data());
}

}  // namespace

unsigned create(Kind kind) {
  GLuint id = 0;
  switch (kind) {
    case Kind::buffer: glGenBuffers(1, &id); break;
    case Kind::texture: glGenTextures(1, &id); break;
    case Kind::vertex_array: glGenVertexArrays(1, &id); break;
    case Kind::framebuffer: glGenFramebuffers(1, &id); break;
    case Kind::program: id = glCreateProgram(); break;
  }
  return id;
}

void destroy(Kind kind, unsigned id) {
  switch (kind) {
    case Kind::buffer: glDeleteBuffers(1, &id); break;
    case Kind::texture: glDeleteTextures(1, &id); break;
    case Kind::vertex_array: glDeleteVertexArrays(1, &id); break;
    case Kind::framebuffer: glDeleteFramebuffers(1, &id); break;
    case Kind::program: glDeleteProgram(id); break;
  }
}

Program link_program(const std::string& vertex_shader, const std::string& fragment_shader) {
  Program program;
  attach_shader(program.id(), GL_VERTEX_SHADER, vertex_shader);
  attach_shader(program.id(), GL_FRAGMENT_SHADER, fragment_shader);
  glLinkProgram(program.id());
  GLint linked = GL_FALSE;
  glGetProgramiv(program.id(), GL_LINK_STATUS, &linked);
  if (linked) return program;
  Log log{};
  glGetProgramInfoLog(program.id(), log.size(), nullptr, log.data());
  throw Error("the graphics driver refused a shader program: {}", log.data());
}

Region region_of(Rect area) {
  const ImGuiIO& io = ImGui::GetIO();
  const auto across = [&](float x) { return std::lround(x * io.DisplayFramebufferScale.x); };
  const auto up = [&](float y) {
    return std::lround((io.DisplaySize.y - y) * io.DisplayFramebufferScale.y);
  };
  return {static_cast<int>(across(area.min.x)), static_cast<int>(up(area.max.y)),
          static_cast<int>(std::max(1L, across(area.max.x) - across(area.min.x))),
          static_cast<int>(std::max(1L, up(area.min.y) - up(area.max.y)))};
}

std::vector<std::uint8_t> read_pixels(Region region) {
  std::vector<std::uint8_t> pixels(std::size_t{3} * region.width * region.height);
  glPixelStorei(GL_PACK_ALIGNMENT, 1);
  glReadPixels(region.x, region.y, region.width, region.height, GL_RGB, GL_UNSIGNED_BYTE,
               pixels.data());
  return pixels;
}

}  // namespace digitlab::viewer::gl
