#include "viewer/train/run_cards.hpp"

#include <cmath>

#include <fmt/format.h>

#include "host/ink/normalize.hpp"
#include "host/insight/blocks.hpp"
#include "viewer/widgets/fields.hpp"

namespace digitlab::viewer {
namespace {

const PlacedLayer& first_with_weights(const Network& network) {
  return *std::ranges::find_if(
      network.layers(), [](const PlacedLayer& placed) { return placed.layer.has_weights(); });
}

// What one neuron or filter looks at.
Shape tile_of(const PlacedLayer& placed) {
  const Window& window = placed.window;
  if (placed.layer.kind == LayerKind::convolution) {
    return {window.size, window.size, window.input.channels};
  }
  if (is_picture(window.input)) return picture_shape(window.input);
  return {1, window.input.size(), 1};
}

int tiles_shown(const PlacedLayer& placed) {
  return std::min(placed.layer.units, tile_of(placed).pixels() > 100 ? 12 : 64);
}

// The number of columns that lets the tiles be largest.
int best_columns(Shape sheet, ImVec2 room) {
  const auto scale = [&](int columns) {
    return std::min(room.x / (columns * (sheet.width + 1)),
                    room.y / (ceil_div(sheet.channels, columns) * (sheet.height + 1)));
  };
  int best = 1;
  for (int columns = 2; columns <= sheet.channels; ++columns) {
    const auto merit = [&](int each) {
      return scale(each) * (sheet.channels % each == 0 ? 1.2f : 1.0f);
    };
    if (merit(columns) > merit(best)) best = columns;
  }
  return best;
}

void draw_weights(Image& image, const PlacedLayer& placed, std::span<const float> values,
                  ImVec2 room) {
  const Shape tile = tile_of(placed);
  const Shape sheet{tile.height, tile.width, tiles_shown(placed)};
  const std::span<const float> weights = placed.weights.of(values);
  std::vector<float> pixels(sheet.size());
  for (int i = 0; i < sheet.size(); ++i) {
    pixels[i] = weights[i % sheet.channels * tile.size() + i / sheet.channels * tile.channels];
  }
  image.set_signed(sheet, pixels, best_columns(sheet, room));
}

}  // namespace

void FirstLayerCard::show(Rect area, const Slot& slot, const Focus& focus) {
  const Card card("first layer", area, "FIRST LAYER");
  Rect body = remaining();
  body.min.y -= px(6);
  const Snapshot* const snapshot = focus.snapshot_of(slot);
  if (!snapshot) {
    draw_placeholder(body, "Its weights take shape here.");
    return;
  }
  const PlacedLayer& placed = first_with_weights(slot.record->model->network);
  draw_text(card.header(),
            fmt::format("{} of {} {}", tiles_shown(placed), placed.layer.units,
                        placed.layer.kind == LayerKind::dense ? "neurons" : "filters"),
            style::kCaption.in(color::kFaint), kRight);
  if (values_ != snapshot->values || room_ != body.size()) {
    values_ = snapshot->values;
    room_ = body.size();
    draw_weights(image_, placed, *values_, room_);
  }
  image_.draw_fitted(body);
}

void show_gradient_card(Rect area, const Slot& slot) {
  constexpr float kDecades = 6;  // from a millionth up to 1
  const Card card("gradients", area, "GRADIENT SIZE");
  Rect body = remaining();
  if (!slot.record || !slot.record->model || slot.record->gradient_sizes.empty()) {
    draw_placeholder(body, "How hard each layer is pushed.");
    return;
  }
  draw_text(card.header(), "log scale", style::kCaption.in(color::kFaint), kRight);
  const std::vector<PlacedLayer>& layers = slot.record->model->network.layers();
  const auto rows = std::ranges::count_if(
      layers, [](const PlacedLayer& placed) { return placed.layer.has_weights(); });
  const float height = std::max(1.0f, std::min(px(28), std::floor(body.height() / rows)));
  for (std::size_t i = 0; i < layers.size(); ++i) {
    const Layer& layer = layers[i].layer;
    if (!layer.has_weights()) continue;
    const float size = slot.record->gradient_sizes.at(i);
    Rect row = body.cut_top(height);
    if (height >= px(13)) {
      draw_text(
          row.cut_left(px(76), px(6)),
          fmt::format("{} {}", layer.kind == LayerKind::dense ? "dense" : "conv", layer.units),
          style::kCaption);
      draw_text(row.cut_right(px(54), px(4)), fmt::format("{:.2g}", size),
                style::kCaption.in(color::kText), kRight);
    }
    progress_bar(row.centered({row.width(), std::min(px(8), height - 1)}),
                 size > 0 ? 1 + std::log10(size) / kDecades : 0.0f, color_of(slot));
  }
}

void show_log_card(Rect area, const Slot& slot) {
  const Card card("log", area, "LOG");
  if (!slot.record) {
    draw_placeholder(remaining(), "Each epoch's figures come here.");
    return;
  }
  if (ImGui::BeginChild("lines")) {
    for (const std::string& line : slot.record->log) {
      const TextStyle look = line.starts_with("Epoch") ? style::kMuted : style::kBody;
      paragraph(line, line == slot.record->error ? look.in(color::kBad) : look);
    }
    if (ImGui::GetScrollY() >= ImGui::GetScrollMaxY()) ImGui::SetScrollHereY(1.0f);
  }
  ImGui::EndChild();
}

}  // namespace digitlab::viewer
