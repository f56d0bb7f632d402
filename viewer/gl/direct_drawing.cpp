#include "viewer/gl/direct_drawing.hpp"

#include <deque>
#include <utility>

#include <glad/glad.h>

#include "viewer/gl/objects.hpp"

namespace digitlab::viewer::gl {
namespace {

struct Drawing {
  Region region;
  std::function<void()> draw;
};

void run(const ImDrawList* /*list*/, const ImDrawCmd* command) {
  const auto& [region, draw] = *static_cast<const Drawing*>(command->UserCallbackData);
  const ImVec4 clip = command->ClipRect;
  const Region visible = region_of({{clip.x, clip.y}, {clip.z, clip.w}});
  glViewport(region.x, region.y, region.width, region.height);
  glScissor(visible.x, visible.y, visible.width, visible.height);
  draw();
  glActiveTexture(GL_TEXTURE0);
}

}  // namespace

void draw_directly(Rect area, std::function<void()> draw) {
  static std::deque<Drawing> drawings;
  static int frame = 0;
  if (std::exchange(frame, ImGui::GetFrameCount()) != ImGui::GetFrameCount()) drawings.clear();
  drawings.push_back({region_of(area), std::move(draw)});
  ImGui::GetWindowDrawList()->AddCallback(run, &drawings.back());
  // NOLINTNEXTLINE(performance-no-int-to-ptr): Dear ImGui's marker is a cast integer
  ImGui::GetWindowDrawList()->AddCallback(ImDrawCallback_ResetRenderState, nullptr);
}

}  // namespace digitlab::viewer::gl
