#pragma once

#include <vector>

#include "host/insight/connections.hpp"
#include "host/insight/dissection.hpp"
#include "viewer/gl/image.hpp"
#include "viewer/network/activation_buffer.hpp"
#include "viewer/network/layout.hpp"

namespace digitlab::viewer {

// Draws a network's neurons and connections with GL alone, from an ActivationBuffer. It owns every
// GL object that this takes, and needs no window.
class Painter {
 public:
  // The back end is the dissection's, and must outlive the painter.
  Painter(Backend& backend, const Dissection& dissection, bool may_share = true);

  // Takes the dissection's present activations, or gradients if it has them.
  void update(const Dissection& dissection, const Layout& layout,
              std::span<const Connection> connections);

  // Into the current viewport, which is `view_size` in the camera's units. `unit` is as in lay_out.
  void draw(const Camera& camera, ImVec2 view_size, float unit) const;

  const ActivationBuffer& buffer() const { return buffer_; }

 private:
  struct Tiles {
    TileGrid grid;
    int offset = 0;            // in the buffer
    int range = 0;             // in the texture of ranges
    float temperature = 0.0f;  // the model's, if these are its logits
  };

  void find_ranges(std::span<const Slice> slices);
  void set_curves(const Probe& probe, const Layout& layout,
                  std::span<const Connection> connections);
  static void draw_tiles(const Tiles& tiles, const gl::Program& program);

  ActivationBuffer buffer_;
  Image colors_;
  gl::Texture ranges_;
  gl::Framebuffer range_target_;
  int range_count_;
  gl::VertexArray no_vertices_;
  gl::VertexArray curve_vertices_;
  gl::Buffer curves_;
  int curve_count_ = 0;
  gl::Program range_program_;
  gl::Program map_program_;
  gl::Program disc_program_;
  gl::Program curve_program_;
  std::vector<Tiles> tiles_;
  float gain_ = 1.0f;
  bool backward_ = false;
};

}  // namespace digitlab::viewer
