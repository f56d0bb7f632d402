#include "viewer/network/layout.hpp"

namespace digitlab::viewer {
namespace {

struct Sizing {
  ImVec2 room;
  float unit;
  bool large_input;
  float growth;  // the one number that the search varies
};

// A map's side grows more slowly than its pixel count, so that the small late maps stay legible.
float wanted_side(const Block& block, bool is_output, const Sizing& sizing) {
  const auto pixels = static_cast<float>(std::max(block.shape.width, block.shape.height));
  if (is_output) {
    const auto rows = static_cast<float>(std::min(block.shape.channels, 26));
    return std::min(30 * sizing.unit, sizing.room.y / rows / 1.4f);
  }
  if (pixels == 1) return std::min(sizing.growth * 2.7f, 17 * sizing.unit);
  if (block.level > 0) return std::min(sizing.growth * std::pow(pixels, 0.72f), 96 * sizing.unit);
  const float side = sizing.large_input ? sizing.room.x * 0.2f
                                        : std::min(sizing.growth * 28, sizing.room.x * 0.16f);
  const float fitting = std::min(side, sizing.room.y / block.shape.channels * 0.9f);
  // The input's pixels are large enough to show any difference in their sizes.
  return fitting >= 2 * pixels ? std::floor(fitting / pixels) * pixels : fitting;
}

float gap_beside(float side, Shape shape, float unit) {
  const float gap = shape.pixels() == 1 ? side * 0.35f : std::min(side * 0.2f, 4 * unit);
  return gap >= 1 ? std::round(gap) : gap;
}

TileGrid sized_grid(const Block& block, bool is_output, const Sizing& sizing) {
  const Shape shape = block.shape;
  const ImVec2 proportions =
      ImVec2(shape.width, shape.height) / static_cast<float>(std::max(shape.width, shape.height));
  float side = wanted_side(block, is_output, sizing);
  const float gap = gap_beside(side, shape, sizing.unit);
  const float room = sizing.room.y + gap;
  const int most_rows = std::max(1, static_cast<int>(room / (side * proportions.y + gap)));
  const int columns = ceil_div(shape.channels, most_rows);
  if (block.level > 0 && !is_output) {
    // Blocks that reach the full height line up, and waste no room.
    const auto rows = static_cast<float>(ceil_div(shape.channels, columns));
    side = std::min((room / rows - gap) / proportions.y, side * (columns > 1 ? 1.5f : 1.0f));
  }
  const ImVec2 tile = proportions * (side >= 4 ? std::floor(side) : side);
  const float names = is_output ? 28 * sizing.unit : 0;
  return {
      .block = block, .tile = tile, .pitch = tile + ImVec2(gap + names, gap), .columns = columns};
}

std::vector<TileGrid> sized_grids(const std::vector<Block>& blocks, const Sizing& sizing) {
  std::vector<TileGrid> grids;
  grids.reserve(blocks.size());
  for (const Block& block : blocks) {
    grids.push_back(sized_grid(block, &block == &blocks.back(), sizing));
  }
  return grids;
}

float total_width(const std::vector<TileGrid>& grids) {
  float width = 0.0f;
  for (const TileGrid& grid : grids) width += grid.bounds().width();
  return width;
}

// Connections are drawn into dense layers, and need a wider gap than an arrow does.
float gap_share(const Block& next) { return next.dense ? 2.7f : 1.0f; }

}  // namespace

Rect field_on(Rect tile, const Box& field, Shape shape) {
  const ImVec2 cell = tile.size() / ImVec2(shape.width, shape.height);
  return {tile.min + ImVec2(field.x, field.y) * cell,
          tile.min + ImVec2(field.right(), field.bottom()) * cell};
}

Rect TileGrid::bounds() const {
  const ImVec2 last(columns - 1, ceil_div(block.shape.channels, columns) - 1);
  return {origin, origin + last * pitch + tile};
}

Rect TileGrid::tile_area(int channel) const {
  const int row = channel / columns;
  const ImVec2 corner = origin + ImVec2(channel % columns, row) * pitch;
  return {corner, corner + tile};
}

Rect TileGrid::neuron_area(int index) const {
  const Position position = position_of(index, block.shape);
  const ImVec2 cell = tile / ImVec2(block.shape.width, block.shape.height);
  const ImVec2 corner = tile_area(position.channel).min + ImVec2(position.x, position.y) * cell;
  return {corner, corner + cell};
}

int Layout::index_of_level(int level) const {
  const auto shown_level = [](const TileGrid& grid) { return grid.block.level; };
  return static_cast<int>(std::ranges::lower_bound(grids, level, {}, shown_level) - grids.begin());
}

const TileGrid& Layout::grid_of(int level) const { return grids.at(index_of_level(level)); }

std::optional<Neuron> Layout::neuron_at(ImVec2 point) const {
  for (const TileGrid& grid : grids) {
    // A gap belongs to the nearest neuron, so that the pointer never falls between two.
    const ImVec2 margin = (grid.pitch - grid.tile) / 2;
    if (!grid.bounds().inset(-margin.y).contains(point)) continue;
    const Shape shape = grid.block.shape;
    const ImVec2 place = (point - grid.origin + margin) / grid.pitch;
    const int channel = static_cast<int>(place.y) * grid.columns +
                        std::min(static_cast<int>(place.x), grid.columns - 1);
    if (channel >= shape.channels) continue;
    const ImVec2 within = (point - grid.tile_area(channel).min) / grid.tile;
    const auto cell = [](float share, int cells) {
      return std::clamp(static_cast<int>(share * cells), 0, cells - 1);
    };
    return Neuron{
        grid.block.level,
        index_of({cell(within.y, shape.height), cell(within.x, shape.width), channel}, shape)};
  }
  return std::nullopt;
}

Layout lay_out(const std::vector<Block>& blocks, ImVec2 size, float unit, bool large_input,
               float names_width) {
  const float left_margin = 4 * unit;
  const float right_margin = std::clamp(names_width + 12 * unit, 40 * unit, 112 * unit);
  const float width = size.x - left_margin - right_margin;
  float shares = 0.0f;
  for (const Block& block : std::span(blocks).subspan(1)) shares += gap_share(block);
  const float tiles_width = width - std::min(shares * 30 * unit, width * 0.3f);

  Sizing sizing{size - ImVec2(0, 8 * unit), unit, large_input, 24 * unit};
  Layout layout{size, sized_grids(blocks, sizing)};
  while (total_width(layout.grids) > tiles_width && sizing.growth > 0.01f) {
    sizing.growth *= 0.97f;
    layout.grids = sized_grids(blocks, sizing);
  }

  const float gap = std::max(0.0f, width - total_width(layout.grids)) / shares;
  float x = left_margin;
  for (TileGrid& grid : layout.grids) {
    if (grid.block.level > 0) x += gap * gap_share(grid.block);
    const ImVec2 extent = grid.bounds().size();
    grid.origin = {std::round(x), std::round((size.y - extent.y) / 2)};
    x += extent.x;
  }
  return layout;
}

}  // namespace digitlab::viewer
