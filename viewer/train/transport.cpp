#include "viewer/train/transport.hpp"

#include <cmath>

#include <fmt/format.h>

#include "host/cli/framework/wording.hpp"
#include "host/studio/data_glimpse.hpp"
#include "viewer/shell/app.hpp"
#include "viewer/widgets/fields.hpp"

namespace digitlab::viewer {
namespace {

template <class Test>
bool any_on(const Workspace& workspace, Test test) {
  return std::ranges::any_of(workspace.slots(),
                             [&](const Slot& slot) { return slot.on && std::invoke(test, slot); });
}

const char* start_label(const Workspace& workspace) {
  const auto waits = [](const Slot& slot) {
    return slot.run || (slot.record && slot.record->state == RunState::stopped && !slot.edited());
  };
  if (any_on(workspace, &Slot::under_way)) return "Pause###go";
  return any_on(workspace, waits) ? "Go on###go" : "Start###go";
}

// From one step a second to 3,000, and at the very end no limit, which is 0.
double steps_per_second(float position) {
  return position > 0.97f ? 0.0 : std::round(std::pow(3000.0, position / 0.97));
}

void use_synthetic_digits(Workspace& workspace) {
  for (Slot& slot : workspace.slots()) {
    if (!slot.on) continue;
    if (slot.recipe.data.empty()) slot.recipe.data.emplace_back(kMnist);
    std::ranges::replace(slot.recipe.data, kMnist, kSynthetic);
    std::ranges::replace(slot.recipe.test_data, kMnist, kSynthetic);
  }
}

// A line with a knob, which returns where it is being dragged to, from 0 to 1.
std::optional<float> track(const char* id, Rect area, float position, ImU32 tint, int notches = 0) {
  if (area.width() < px(24)) return std::nullopt;
  ImGui::SetCursorScreenPos(area.min);
  ImGui::InvisibleButton(id, area.size());
  const Rect line = area.centered({area.width() - px(16), px(4)});
  const auto at = [&](float share) {
    return ImVec2(line.min.x + share * line.width(), line.center().y);
  };
  progress_bar(line, position, faded(tint, 0.6f));
  for (int notch = 0; notch < notches && notches > 1; ++notch) {
    const ImVec2 top = at(static_cast<float>(notch) / (notches - 1)) + px(0, 6);
    fill({top, top + px(1, 3)}, color::kHovered);
  }
  ImGui::GetWindowDrawList()->AddCircleFilled(at(position), px(ImGui::IsItemHovered() ? 8 : 7),
                                              tint);
  if (!ImGui::IsItemActive()) return std::nullopt;
  return std::clamp((ImGui::GetMousePos().x - line.min.x) / line.width(), 0.0f, 1.0f);
}

}  // namespace

void Transport::show(Rect row, App& app, Workspace& workspace, Focus& focus) {
  const auto next = [&] { return row.cut_left(row.height(), px(2)); };
  const bool some_on = any_on(workspace, &Slot::on);
  if (primary_button_at(row.cut_left(px(88), px(8)), start_label(workspace), some_on) ||
      pressed(ImGuiKey_Space)) {
    any_on(workspace, &Slot::under_way) ? workspace.pause() : go(workspace, Stride::all);
    focus.step.reset();
  }
  hint("Start or pause all the models that are switched on (Space)");
  if (icon_button_at(next(), Icon::step, "One step (.)", some_on) ||
      pressed(ImGuiKey_Period, true)) {
    go(workspace, Stride::step);
  }
  if (icon_button_at(next(), Icon::skip, "To the end of this epoch (E)", some_on) ||
      pressed(ImGuiKey_E)) {
    go(workspace, Stride::epoch);
  }
  if (icon_button_at(next(), Icon::stop, "Stop and save (S)", any_on(workspace, &Slot::run)) ||
      pressed(ImGuiKey_S)) {
    workspace.stop();
  }
  if (icon_button_at(next(), Icon::reset, "Reset to untrained; saved models stay (Ctrl+R)",
                     any_on(workspace, &Slot::record)) ||
      pressed(ImGuiMod_Ctrl | ImGuiKey_R)) {
    workspace.reset();
    focus.step.reset();
  }
  row.cut_left(px(6));
  if (button_at(row.cut_left(px(104), px(18)), "Train more",
                any_on(workspace, &Slot::can_train_more)) ||
      pressed(ImGuiKey_T)) {
    workspace.train_more();
    focus.step.reset();
  }
  hint("Go on from the saved weights, with the settings as they are now (T)");
  show_speed(row.cut_left(std::min(row.width(), px(300))), workspace);
  show_question(app, workspace);
}

void Transport::go(Workspace& workspace, Stride stride) {
  asked_stride_ = stride;
  for (const Slot& slot : workspace.slots()) {
    if (!slot.on || slot.run) continue;
    absent_ = absent_set(slot.recipe);
    asks_now_ = absent_.has_value();
    if (asks_now_) return;
  }
  workspace.go(stride);
}

void Transport::show_speed(Rect area, Workspace& workspace) {
  const double speed = steps_per_second(speed_);
  draw_text(area.cut_right(px(92), px(4)),
            speed > 0 ? cli::counted(std::llround(speed), "step") + "/s" : "Full speed",
            style::kCaption);
  std::optional<float> moved = track("speed", area, speed_, color::kAccent);
  hint("Slow the runs down, to watch them learn (- and =)");
  if (pressed(ImGuiKey_Minus, true)) moved = std::max(speed_ - 0.1f, 0.0f);
  if (pressed(ImGuiKey_Equal, true)) moved = std::min(speed_ + 0.1f, 1.0f);
  if (!moved) return;
  speed_ = *moved;
  workspace.set_speed(steps_per_second(speed_));
}

void Transport::show_question(App& app, Workspace& workspace) {
  bool settled = false;
  app.messages.attempt([&] { settled = download_.take_finished(); });
  if (!begin_dialog("This needs a download", std::exchange(asks_now_, false))) {
    download_.cancel();
    absent_.reset();
    return;
  }
  const DatasetStatus set = absent_.value_or(DatasetStatus{});
  Rect words = reserve(px(440, 56));
  paragraph_at(words, fmt::format("{} is not on this machine yet: {}.", set.name, set.description));
  Rect row = reserve({px(440), ImGui::GetFrameHeight()});
  if (download_.running()) {
    download_.show_progress(row);
  } else {
    const std::string download = "Download " + megabytes(set.download_bytes);
    if (primary_button_at(row.cut_right(px(160), px(8)), download.c_str()))
      download_.start(set.name);
    if (set.name == kMnist && button_at(row.cut_right(px(170), px(8)), "Use synthetic digits")) {
      use_synthetic_digits(workspace);
      settled = true;
    }
    if (button_at(row.cut_right(px(80)), "Cancel")) ImGui::CloseCurrentPopup();
  }
  if (settled) ImGui::CloseCurrentPopup();
  ImGui::EndPopup();
  if (settled) go(workspace, asked_stride_);
}

void TimelineBar::show(Rect row, const Slot& slot, Focus& focus) {
  constexpr double kReplaySeconds = 0.12;  // for each snapshot
  const Snapshot* const shown = focus.snapshot_of(slot);
  const std::span<const Snapshot> all =
      shown ? slot.record->timeline.snapshots() : std::span<const Snapshot>();
  const int last = static_cast<int>(all.size()) - 1;
  const int place = shown ? static_cast<int>(shown - all.data()) : 0;
  std::optional<int> wanted;

  if (icon_button_at(row.cut_left(row.height(), px(4)), next_frame_ ? Icon::pause : Icon::play,
                     "Replay the snapshots (P)", last > 0) ||
      pressed(ImGuiKey_P)) {
    next_frame_ = next_frame_ ? std::nullopt : std::optional(ImGui::GetTime() + kReplaySeconds);
    if (place == last) wanted = 0;
  } else if (next_frame_ && ImGui::GetTime() >= *next_frame_) {
    next_frame_ = ImGui::GetTime() + kReplaySeconds;
    wanted = place + 1;
  }
  if (button_at(row.cut_right(px(56), px(8)), "Now", focus.step.has_value())) wanted = last;
  draw_text(row.cut_right(px(96), px(4)), shown ? "Step " + cli::grouped(shown->step) : "Timeline",
            focus.step ? style::kStrong : style::kMuted, kCenter);
  const float position = last > 0 ? static_cast<float>(place) / last : 1.0f;
  if (const auto dragged = track("timeline", row, shown ? position : 0.0f,
                                 shown ? color_of(slot) : color::kHovered, last + 1)) {
    wanted = static_cast<int>(std::lround(*dragged * last));
    next_frame_.reset();
  }
  hint("Go back to an earlier snapshot, and see what it made of your drawing (← →)");
  if (pressed(ImGuiKey_LeftArrow, true)) wanted = place - 1;
  if (pressed(ImGuiKey_RightArrow, true)) wanted = place + 1;
  if (pressed(ImGuiKey_Home)) wanted = 0;
  if (pressed(ImGuiKey_End)) wanted = last;

  if (next_frame_) wake_in(*next_frame_ - ImGui::GetTime());
  if (!wanted) return;
  focus.step =
      std::max(*wanted, 0) < last ? std::optional(all[std::max(*wanted, 0)].step) : std::nullopt;
  if (!focus.step) next_frame_.reset();
  wake();
}

}  // namespace digitlab::viewer
