#include "viewer/network/annotations.hpp"

#include <fmt/format.h>

#include "viewer/style/icons.hpp"
#include "viewer/widgets/text.hpp"

namespace digitlab::viewer {
namespace {

std::string size_in_words(const Block& block) {
  const Shape shape = block.shape;
  if (shape.pixels() == 1) return fmt::format("{}", shape.channels);
  if (shape.channels == 1) return fmt::format("{}×{}", shape.height, shape.width);
  return fmt::format("{} of {}×{}", shape.channels, shape.height, shape.width);
}

// Leaves out the words that would run into the last; zooming in makes room for them.
void draw_over_blocks(Rect row, const Layout& layout, const Camera& camera, const TextStyle& look,
                      std::string (*words_for)(const Block&)) {
  float free_from = row.min.x;
  for (const TileGrid& grid : layout.grids) {
    const Rect bounds = camera.project(grid.bounds());
    if (bounds.max.x < row.min.x || bounds.min.x > row.max.x) continue;
    const std::string words = words_for(grid.block);
    const float width = text_size(words, look).x;
    const float middle =
        (std::max(bounds.min.x, row.min.x) + std::min(bounds.max.x, row.max.x)) / 2;
    const float left = std::min(std::max(middle - width / 2, row.min.x), row.max.x - width);
    if (left < free_from) continue;
    draw_text({{left, row.min.y}, {left + width, row.max.y}}, words, look);
    free_from = left + width + px(4);
  }
}

void ring(Rect area, bool round, ImU32 color) {
  outline(area.inset(-px(2.5f)), color, round ? area.width() + px(5) : px(2), px(2));
}

void draw_class_names(const Dissection& dissection, const Layout& layout, const Camera& camera) {
  const TileGrid& output = layout.grids.back();
  const float room = camera.zoom * (output.columns > 1 ? output.pitch.x - output.tile.x
                                                       : layout.size.x - output.bounds().max.x);
  const std::vector<std::string>& classes = dissection.model().classes;
  for (int index = 0; index < std::ssize(classes); ++index) {
    const Rect disc = camera.project(output.neuron_area(index));
    const bool explained = !dissection.is_blank() && index == dissection.explained_output();
    if (explained) ring(disc, true, color::kWarm);
    if (disc.height() < px(8)) continue;
    draw_text({{disc.max.x + px(9), disc.min.y}, {disc.max.x + room, disc.max.y}}, classes[index],
              style::kMuted.in(explained ? color::kWarm : color::kMuted));
  }
}

}  // namespace

void draw_headings(Rect row, const Layout& layout, const Camera& camera) {
  draw_over_blocks(row.cut_top(px(18)), layout, camera, {Font::medium, 14, color::kText},
                   [](const Block& block) { return block.name; });
  draw_over_blocks(row.cut_top(px(16)), layout, camera, {Font::regular, 13, color::kMuted},
                   size_in_words);
}

void draw_marks(const Dissection& dissection, const Layout& layout, const Camera& camera) {
  for (std::size_t next = 1; next < layout.grids.size(); ++next) {
    const Rect before = camera.project(layout.grids[next - 1].bounds());
    const Rect after = camera.project(layout.grids[next].bounds());
    if (layout.grids[next].block.dense || after.min.x - before.max.x < px(12)) continue;
    draw_icon(dissection.has_gradients() ? Icon::left : Icon::right,
              {(before.max.x + after.min.x) / 2, after.center().y}, px(16), color::kFaint);
  }
  draw_class_names(dissection, layout, camera);
  for (const auto& [neuron, whole_channel] : dissection.lesions()) {
    const TileGrid& grid = layout.grid_of(neuron.level);
    const Rect area = camera.project(whole_channel ? grid.tile_area(neuron.index)
                                                   : grid.neuron_area(neuron.index));
    draw_icon(Icon::close, area.center(), std::clamp(area.width() * 1.2f, px(14), px(32)),
              color::kBad);
  }
}

void draw_ink_outline(const Samples& sample, const TileGrid& input, const Camera& camera) {
  const Shape shape = input.block.shape;
  if (sample.bytes.empty() || shape.pixels() == 1) return;
  const auto inked = [&](int x, int y) {
    return x < shape.width && y < shape.height && sample.bytes[index_of({y, x, 0}, shape)] > 127;
  };
  const ImU32 color = faded(color::kInk, 0.85f);
  const float width = std::max(1.0f, std::floor(px(1)));
  for (int y = 0; y < shape.height; ++y) {
    for (int x = 0; x < shape.width; ++x) {
      const auto [min, max] = camera.project(input.neuron_area(index_of({y, x, 0}, shape)));
      if (inked(x, y) != inked(x + 1, y)) fill({{max.x, min.y}, {max.x + width, max.y}}, color);
      if (inked(x, y) != inked(x, y + 1)) fill({{min.x, max.y}, {max.x, max.y + width}}, color);
    }
  }
}

void draw_focus(const Network& network, Neuron neuron, const Layout& layout, const Camera& camera,
                ImU32 color) {
  const int place = layout.index_of_level(neuron.level);
  const TileGrid& grid = layout.grids[place];
  const Shape shape = grid.block.shape;
  ring(camera.project(grid.neuron_area(neuron.index)), shape.pixels() == 1, color);
  if (place == 0) return;

  const auto frame_field = [&](const TileGrid& earlier, int channel, ImU32 tint, float thickness) {
    const int level = earlier.block.level;
    outline(field_on(camera.project(earlier.tile_area(channel)),
                     receptive_field(network, neuron, level), level_shape(network, level)),
            tint, 0, thickness);
  };
  const TileGrid& input = layout.grids.front();
  if (input.block.shape.pixels() > 1) {
    for (int channel = 0; channel < input.block.shape.channels; ++channel) {
      frame_field(input, channel, color, px(2));
    }
  }
  if (place == 1 || grid.block.dense || shape.pixels() == 1) return;
  // A convolution reads every map before it, and any other layer only its own.
  const TileGrid& before = layout.grids[place - 1];
  const bool reads_all = network.layers()[before.block.level].layer.has_weights();
  for (int channel = 0; channel < before.block.shape.channels; ++channel) {
    if (reads_all || channel == neuron.index % shape.channels) {
      frame_field(before, channel, faded(color, 0.75f), px(1));
    }
  }
}

}  // namespace digitlab::viewer
