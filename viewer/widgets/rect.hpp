#pragma once

#include <algorithm>
#include <cmath>

#include <imgui.h>

namespace digitlab::viewer {

// An area of the window. Panels lay themselves out by cutting pieces off one.
struct Rect {
  ImVec2 min;
  ImVec2 max;

  float width() const { return max.x - min.x; }
  float height() const { return max.y - min.y; }
  ImVec2 size() const { return max - min; }
  ImVec2 center() const { return (min + max) / 2; }
  bool contains(ImVec2 point) const {
    return point.x >= min.x && point.y >= min.y && point.x < max.x && point.y < max.y;
  }

  Rect inset(ImVec2 margin) const { return {min + margin, max - margin}; }
  Rect inset(float margin) const { return inset({margin, margin}); }

  // These and the cuts keep to whole pixels, so that edges and text stay sharp.
  Rect centered(ImVec2 extent) const {
    const ImVec2 corner{std::round(center().x - extent.x / 2),
                        std::round(center().y - extent.y / 2)};
    return {corner, corner + extent};
  }
  Rect largest_square() const {
    const float side = std::floor(std::min(width(), height()));
    return centered({side, side});
  }

  // Each returns a strip, and takes it and a gap away from this area.
  Rect cut_left(float length, float gap = 0) {
    const Rect strip{min, {std::round(min.x + length), max.y}};
    min.x = std::round(strip.max.x + gap);
    return strip;
  }
  Rect cut_right(float length, float gap = 0) {
    const Rect strip{{std::round(max.x - length), min.y}, max};
    max.x = std::round(strip.min.x - gap);
    return strip;
  }
  Rect cut_top(float length, float gap = 0) {
    const Rect strip{min, {max.x, std::round(min.y + length)}};
    min.y = std::round(strip.max.y + gap);
    return strip;
  }
  Rect cut_bottom(float length, float gap = 0) {
    const Rect strip{{min.x, std::round(max.y - length)}, max};
    max.y = std::round(strip.min.y - gap);
    return strip;
  }
};

// Takes room at Dear ImGui's cursor, to draw in.
inline Rect reserve(ImVec2 size) {
  ImGui::Dummy(size);
  return {ImGui::GetItemRectMin(), ImGui::GetItemRectMax()};
}

// All that lies right of and below the cursor, in the current card or window.
inline Rect remaining() {
  return {ImGui::GetCursorScreenPos(),
          ImGui::GetCursorScreenPos() + ImGui::GetContentRegionAvail()};
}

inline void fill(Rect area, ImU32 color, float rounding = 0) {
  ImGui::GetWindowDrawList()->AddRectFilled(area.min, area.max, color, rounding);
}

inline void outline(Rect area, ImU32 color, float rounding = 0, float thickness = 1) {
  ImGui::GetWindowDrawList()->AddRect(area.min, area.max, color, rounding, 0, thickness);
}

}  // namespace digitlab::viewer
