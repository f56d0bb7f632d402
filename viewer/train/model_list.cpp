#include "viewer/train/model_list.hpp"

#include <fmt/format.h>

#include "host/cli/framework/wording.hpp"
#include "viewer/widgets/fields.hpp"

namespace digitlab::viewer {
namespace {

constexpr float kRowHeight = 52;

std::string status_line(const Slot& slot) {
  std::string line = state_in_words(slot);
  line[0] = static_cast<char>(std::toupper(line[0]));
  if (!slot.record) return line;
  const RunRecord& record = *slot.record;
  if (!record.error.empty()) return record.error;
  if (record.result) {
    line = cli::percent(record.result->accuracy()) + " right";
    if (record.state == RunState::stopped) line += " at step " + cli::grouped(record.step);
  }
  if (slot.edited()) return line + "  ·  edited since";
  const bool speeds = record.state == RunState::running || record.state == RunState::finished;
  if (!speeds || record.samples_per_second <= 0) return line;
  const bool pictures = !record.model || record.model->network.input().pixels() > 1;
  return fmt::format("{}  ·  {} {}/s", line, cli::grouped(std::llround(record.samples_per_second)),
                     pictures ? "images" : "samples");
}

void show_name(Rect area, Slot& slot, bool editable) {
  if (!editable) {
    draw_text(area.inset(px(8, 0)), slot.name, slot.on ? style::kStrong : style::kMuted);
    return;
  }
  ImGui::PushFont(font(Font::medium), 0.0f);
  ImGui::PushStyleColor(ImGuiCol_FrameBg, 0);
  const std::optional<std::string> name = text_field("##name", area, slot.name);
  ImGui::PopStyleColor();
  ImGui::PopFont();
  hint("Click to rename. Its model files take this name");
  if (name && !name->empty()) slot.name = *name;
}

// Returns whether it is to be removed.
bool show_row(Rect row, Workspace& workspace, std::size_t place, Focus& focus) {
  Slot& slot = workspace.slots()[place];
  const bool chosen = place == focus.slot;
  if (choice_at("row", row, chosen)) focus.slot = place;
  const bool failed = slot.record && !slot.record->error.empty();
  if (failed) hint(slot.record->error);

  row = row.inset(px(10, 3));
  const ImU32 tint = slot.on ? color_of(slot) : color::kFaint;
  const Rect dot = row.cut_left(px(10));
  Rect title = row.cut_top(px(24));
  ImGui::GetWindowDrawList()->AddCircleFilled({dot.center().x, title.center().y}, px(5), tint);
  ImGui::SetCursorScreenPos(title.cut_right(px(32), px(4)).centered(px(32, 30)).min);
  if (bool on = slot.on; toggle("##on", on)) workspace.switch_to(slot, on);
  hint("Only the models that are switched on train, and show in the charts");
  const bool removed = chosen && workspace.slots().size() > 1 &&
                       icon_button_at(title.cut_right(px(24), px(4)), Icon::close,
                                      "Remove from this list; its model files stay");
  show_name(title, slot, chosen);

  row.cut_left(px(8));
  draw_text(row.cut_top(px(16)), status_line(slot),
            failed ? style::kCaption.in(color::kBad) : style::kCaption);
  if (slot.run && slot.record->total_steps > 0) {
    progress_bar(row.centered({row.width(), px(2)}),
                 static_cast<float>(slot.record->step) / slot.record->total_steps, tint);
  }
  return removed;
}

}  // namespace

std::string state_in_words(const Slot& slot) {
  if (!slot.record) return "not started";
  const std::string step = "step " + cli::grouped(slot.record->step);
  switch (slot.record->state) {
    case RunState::preparing: return "preparing";
    case RunState::running: return step + " of " + cli::grouped(slot.record->total_steps);
    case RunState::paused: return "paused at " + step;
    case RunState::saving: return "saving";
    case RunState::finished: return "finished";
    case RunState::stopped: return "stopped at " + step;
    case RunState::failed: break;
  }
  return "failed";
}

float model_list_height(const Workspace& workspace) {
  return px(56 + (kRowHeight + 2) * static_cast<float>(workspace.slots().size()));
}

void show_model_list(Rect area, Workspace& workspace, Focus& focus) {
  const Card card("models", area, "MODELS");
  Rect body = remaining().inset(px(-6, 0));
  body.min.y -= px(4);
  const std::size_t count = workspace.slots().size();
  if (icon_button_at(card.header().cut_right(card.header().height()), Icon::plus,
                     "Add a model like this one, to compare with (Ctrl+N)",
                     count < Workspace::kMostSlots) ||
      pressed(ImGuiMod_Ctrl | ImGuiKey_N)) {
    workspace.add_like(focus.slot);
    focus.slot = workspace.slots().size() - 1;
  }
  if (pressed(ImGuiKey_DownArrow)) focus.slot = (focus.slot + 1) % count;
  if (pressed(ImGuiKey_UpArrow)) focus.slot = (focus.slot + count - 1) % count;

  bool removed = false;
  for (std::size_t place = 0; place < count; ++place) {
    ImGui::PushID(workspace.slots()[place].color);
    removed |= show_row(body.cut_top(px(kRowHeight), px(2)), workspace, place, focus);
    ImGui::PopID();
  }
  if (removed) workspace.remove(focus.slot);
  focus.slot = std::min(focus.slot, workspace.slots().size() - 1);
}

}  // namespace digitlab::viewer
