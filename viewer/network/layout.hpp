#pragma once

#include <optional>
#include <vector>

#include "host/insight/blocks.hpp"
#include "host/insight/neuron.hpp"
#include "viewer/widgets/rect.hpp"

namespace digitlab::viewer {

// Where a box of a map's pixels lies on the tile that shows the map.
Rect field_on(Rect tile, const Box& field, Shape shape);

// A block's channels as tiles, in rows. A tile is a feature map, or the disc of a single neuron.
struct TileGrid {
  Block block;
  ImVec2 origin;
  ImVec2 tile;
  ImVec2 pitch;
  int columns = 1;

  Rect bounds() const;
  Rect tile_area(int channel) const;
  Rect neuron_area(int index) const;
};

// Where everything lies in a picture whose upper left corner is at 0, 0.
struct Layout {
  ImVec2 size;
  std::vector<TileGrid> grids;

  const TileGrid& grid_of(int level) const;
  int index_of_level(int level) const;
  std::optional<Neuron> neuron_at(ImVec2 point) const;
};

// Blocks from left to right, as large as fits. `unit` is the length of a pixel at 100% scale.
// The gradient view gives the input more room. The classes' names follow the last block.
Layout lay_out(const std::vector<Block>& blocks, ImVec2 size, float unit, bool large_input,
               float names_width = 0);

// From a layout's coordinates to those of the area that it is shown in.
struct Camera {
  float zoom = 1.0f;
  ImVec2 offset;

  ImVec2 project(ImVec2 point) const { return point * zoom + offset; }
  Rect project(Rect area) const { return {project(area.min), project(area.max)}; }
  ImVec2 unproject(ImVec2 point) const { return (point - offset) / zoom; }
};

}  // namespace digitlab::viewer
