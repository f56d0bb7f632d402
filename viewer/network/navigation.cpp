#include "viewer/network/navigation.hpp"

#include "viewer/shell/pacing.hpp"

namespace digitlab::viewer {

Camera Navigation::update(Rect area, ImVec2 layout_size) {
  constexpr float kClosest = 24.0f;
  const ImGuiIO& io = ImGui::GetIO();
  const float fit = std::min(area.width() / layout_size.x, area.height() / layout_size.y);
  const ImVec2 fitted = layout_size * fit;
  const ImVec2 start = area.centered(fitted).min;

  if (ImGui::IsItemHovered() && io.MouseWheel != 0) {
    target_zoom_ = std::clamp(target_zoom_ * std::pow(1.3f, io.MouseWheel), 1.0f, kClosest);
    anchor_ = (io.MousePos - start) / fitted;
  }
  const ImVec2 anchored = corner_ + anchor_ / zoom_;
  approach(zoom_, target_zoom_, 0.004f * target_zoom_);
  corner_ = anchored - anchor_ / zoom_;
  // Dear ImGui's own test misses a flick whose moves and release fall in one frame.
  const bool held = ImGui::IsItemActive() || ImGui::IsItemDeactivated();
  const ImVec2 moved = io.MousePos - io.MouseClickedPos[ImGuiMouseButton_Left];
  dragged_ = held && !ImGui::IsItemActivated() && ImGui::IsMousePosValid() &&
             (dragged_ || std::hypot(moved.x, moved.y) > io.MouseDragThreshold);
  if (dragged_) corner_ -= io.MouseDelta / (fitted * zoom_);
  const float farthest = 1.0f - 1.0f / zoom_;
  corner_ = {std::clamp(corner_.x, 0.0f, farthest), std::clamp(corner_.y, 0.0f, farthest)};
  return {fit * zoom_, start - corner_ * fitted * zoom_};
}

}  // namespace digitlab::viewer
