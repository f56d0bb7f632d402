#include "viewer/shell/help_overlay.hpp"

#include "viewer/widgets/controls.hpp"

namespace digitlab::viewer {
namespace {

constexpr Shortcut kWindowShortcuts[] = {
    {"Ctrl+1, 2 …", "Choose a tab"}, {"Ctrl+plus, minus, 0", "Larger, smaller, usual size"},
    {"F11", "Full screen"},          {"M", "Sounds on or off"},
    {"F1 or ?", "This help"},        {"Ctrl+Q", "Quit"},
};

void show_column(const char* title, std::span<const Shortcut> shortcuts) {
  constexpr TextStyle kKeys{Font::medium, 14, color::kText};
  ImGui::BeginGroup();
  label(title, style::kTitle);
  for (const Shortcut& shortcut : shortcuts) {
    Rect row = reserve(px(420, 22));
    Rect keys = row.cut_left(px(152));
    keys.max.x = keys.min.x + text_size(shortcut.keys, kKeys).x + px(16);
    fill(keys, color::kControl, px(5));
    draw_text(keys, shortcut.keys, kKeys, kCenter);
    draw_text(row, shortcut.action, style::kMuted);
  }
  ImGui::EndGroup();
}

}  // namespace

void show_help_overlay(bool open, std::span<const Shortcut> tab_shortcuts) {
  if (!begin_dialog("Keys and mouse", open)) return;
  const std::size_t on_left =
      std::min(tab_shortcuts.size(), (tab_shortcuts.size() + std::size(kWindowShortcuts) + 2) / 2);
  show_column("THIS TAB", tab_shortcuts.first(on_left));
  ImGui::SameLine(0, px(24));
  ImGui::BeginGroup();
  if (on_left < tab_shortcuts.size()) show_column("", tab_shortcuts.subspan(on_left));
  show_column("EVERYWHERE", kWindowShortcuts);
  ImGui::EndGroup();
  const bool dismissed = ImGui::IsKeyPressed(ImGuiKey_F1, false) ||
                         ImGui::IsKeyPressed(ImGuiKey_Slash, false) ||
                         ImGui::IsMouseClicked(ImGuiMouseButton_Left);
  if (dismissed && !open) ImGui::CloseCurrentPopup();
  ImGui::EndPopup();
}

}  // namespace digitlab::viewer
