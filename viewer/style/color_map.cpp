#include "viewer/style/color_map.hpp"

#include <algorithm>
#include <cmath>

#include "viewer/widgets/text.hpp"

namespace digitlab::viewer {
namespace {

constexpr ImU32 kStops[] = {rgb(0xd3ecff), rgb(0x62b3f7), rgb(0x2b78bf),
                            rgb(0x1a416d), color::kPaper, rgb(0x6b3519),
                            rgb(0xc46a1e), rgb(0xfbab3f), rgb(0xfff0c2)};
constexpr int kSpans = std::size(kStops) - 1;

}  // namespace

ImU32 signed_color(float value) {
  // Most activations are far below their layer's largest, so small values get more of the map.
  const float size = std::isnan(value) ? 0.0f : std::pow(std::min(std::abs(value), 1.0f), 0.75f);
  const float place = (std::copysign(size, value) + 1.0f) / 2 * kSpans;
  const int span = std::min(static_cast<int>(place), kSpans - 1);
  return mix(kStops[span], kStops[span + 1], place - span);
}

float draw_legend(Rect area, std::string_view negative, std::string_view positive) {
  const float full_width = area.width();
  const auto add_label = [&](std::string_view text) {
    draw_text(area.cut_right(text_size(text, style::kCaption).x, px(8)), text, style::kCaption);
  };
  add_label(positive);
  const Rect bar = area.cut_right(px(112), px(8)).centered(px(112, 8));
  add_label(negative);
  constexpr int kPieces = 16;
  const float step = bar.width() / kPieces;
  for (int piece = 0; piece < kPieces; ++piece) {
    const ImU32 left = signed_color(2.0f * piece / kPieces - 1.0f);
    const ImU32 right = signed_color(2.0f * (piece + 1) / kPieces - 1.0f);
    ImGui::GetWindowDrawList()->AddRectFilledMultiColor({bar.min.x + piece * step, bar.min.y},
                                                        {bar.min.x + (piece + 1) * step, bar.max.y},
                                                        left, right, right, left);
  }
  fill(bar.centered({px(1), px(14)}), color::kFaint);
  return full_width - area.width();
}

}  // namespace digitlab::viewer
