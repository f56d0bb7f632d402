#include "viewer/shell/messages.hpp"

#include <algorithm>
#include <ranges>

#include "viewer/shell/pacing.hpp"
#include "viewer/style/theme.hpp"
#include "viewer/widgets/text.hpp"

namespace digitlab::viewer {

void Messages::add(std::string text, bool is_error) {
  constexpr std::size_t kMost = 4;
  if (std::ranges::find(messages_, text, &Message::text) != messages_.end()) return;
  terminal_.note(text);
  if (messages_.size() == kMost) messages_.erase(messages_.begin());
  messages_.push_back({std::move(text), is_error, next_id_++});
}

// Returns its height.
float Messages::show_one(Message& message, ImVec2 corner) {
  constexpr double kNoteSeconds = 5.0;
  if (message.shown_at < 0.0) message.shown_at = ImGui::GetTime();
  if (!message.is_error) {
    const double left = message.shown_at + kNoteSeconds - ImGui::GetTime();
    if (left > 0.0) wake_in(left);
    message.dismissed |= left <= 0.0;
  }
  approach(message.opacity, message.dismissed ? 0.0f : 1.0f, 0.02f);

  ImGui::SetNextWindowPos(corner + px(0, 12) * (1.0f - message.opacity), ImGuiCond_Always, {1, 1});
  ImGui::PushStyleVar(ImGuiStyleVar_Alpha, std::max(message.opacity, 0.01f));
  ImGui::PushStyleColor(ImGuiCol_WindowBg, color::kRaised);
  ImGui::PushStyleColor(ImGuiCol_Border, message.is_error ? color::kBad : color::kAccent);
  ImGui::Begin(("message " + std::to_string(message.id)).c_str(), nullptr,
               ImGuiWindowFlags_NoDecoration | ImGuiWindowFlags_AlwaysAutoResize |
                   ImGuiWindowFlags_NoFocusOnAppearing | ImGuiWindowFlags_NoMove);
  ImGui::PushTextWrapPos(px(440));
  label(message.text);
  ImGui::PopTextWrapPos();
  if (message.is_error) label("Click to dismiss", style::kCaption);
  message.dismissed |= ImGui::IsWindowHovered() && ImGui::IsMouseClicked(ImGuiMouseButton_Left);
  const float height = ImGui::GetWindowHeight();
  ImGui::End();
  ImGui::PopStyleColor(2);
  ImGui::PopStyleVar();
  return height;
}

void Messages::show(Rect area) {
  ImVec2 corner = area.max - px(12, 12);
  for (Message& message : messages_ | std::views::reverse) {
    corner.y -= (show_one(message, corner) + px(8)) * message.opacity;
  }
  std::erase_if(messages_, [](const Message& m) { return m.dismissed && m.opacity == 0.0f; });
}

}  // namespace digitlab::viewer
