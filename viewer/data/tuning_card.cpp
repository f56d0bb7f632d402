#include "viewer/data/tuning_card.hpp"

#include <fmt/format.h>

#include "host/cli/framework/wording.hpp"
#include "host/studio/core_turn.hpp"
#include "host/studio/live_run.hpp"
#include "host/support/words.hpp"
#include "viewer/widgets/fields.hpp"

namespace digitlab::viewer {
namespace {

void draw_change(Rect area, const std::string& title, const BeforeAndAfter& scores) {
  const bool few = scores.after.total < 1000;
  const auto figure = [&](const Score& score) {
    return few ? fmt::format("{} of {}", score.correct, score.total)
               : cli::percent(score.accuracy());
  };
  const auto bar = [&](const char* name, const Score& score, ImU32 tint, const TextStyle& look) {
    Rect row = area.cut_top(px(20));
    draw_text(row.cut_left(px(50)), name, style::kCaption);
    draw_text(row.cut_right(px(76), px(4)), figure(score), look, kRight);
    progress_bar(row.centered({row.width(), px(8)}), static_cast<float>(score.accuracy()), tint);
  };
  draw_text(area.cut_top(px(22)), title, style::kStrong);
  if (scores.after.total == 0) {
    paragraph_at(area, "None yet: each digit's third drawing is held back.", style::kCaption);
    return;
  }
  bar("before", scores.before, color::kFaint, style::kMuted);
  bar("after", scores.after, color::kWarm, style::kStrong.in(color::kWarm));
}

}  // namespace

void TuningCard::update() {
  std::optional<Outcome> outcome = task_.take();
  if (!outcome) return;
  app_.messages.note("Your model is saved as " + outcome->tuning.file.stem().string());
  app_.play(Sound::done);
  outcome_ = std::move(outcome);
}

void TuningCard::start(const DrawingSet& drawings) {
  outcome_.reset();
  task_.start([model = model_.model(), file = model_.file(), source = model_.source(),
               set = drawings.file(), choice = app_.options.device](Reporter& reporter) {
    give_way_to_window();
    const OpenedDevice device = choice.open();
    return Outcome{fine_tune(*device.backend, choice.execution, *model, set,
                             fine_tuned_destination(file), reporter),
                   "digitlab teach --model " + shell_word(source) +
                       device_flags(device.backend->info(), choice.execution)};
  });
}

void TuningCard::show(Rect area, const DrawingSet& drawings) {
  const Card card("tuning", area, "FINE-TUNE");
  Rect body = remaining();
  model_.show_picker(card.header().cut_right(std::min(px(220), card.header().width())));
  body.cut_top(px(4));
  paragraph_at(body,
               "Makes a new model from this one. It learns your drawings among ordinary digits, so "
               "that it forgets neither.");
  const bool ready = !busy() && !drawings.drawings().empty();
  if (primary_button_at(body.cut_top(ImGui::GetFrameHeight(), px(18)), "Fine-tune on my drawings",
                        ready) ||
      (ready && pressed(ImGuiKey_T))) {
    start(drawings);
  }
  if (busy()) progress_bar(body.cut_top(px(6)), task_.fraction());
  if (outcome_) show_outcome(body, *outcome_);
}

void TuningCard::show_outcome(Rect area, const Outcome& outcome) {
  const FineTuning& tuning = outcome.tuning;
  const auto next = [&] { return area.cut_top(px(64), px(12)); };
  draw_change(next(), "Your drawings, held back", tuning.held_back);
  draw_change(next(), "Your drawings, taught", tuning.taught);
  draw_change(next(),
              tuning.reference_name == "mnist" ? "MNIST's test digits" : "Synthetic test digits",
              tuning.reference);
  area.cut_top(px(4));
  paragraph_at(
      area,
      fmt::format("Saved as {}, after {:.1f} s.", tuning.file.stem().string(), tuning.seconds),
      style::kCaption);
  if (button_at(area.cut_top(ImGui::GetFrameHeight(), px(8)), "Try it in the Draw tab")) {
    app_.show_in_draw_tab({tuning.file.string()});
  }
  show_command(area.cut_top(ImGui::GetFrameHeight()), outcome.command);
}

std::string TuningCard::summary() const {
  if (busy()) return "; fine-tuning";
  return outcome_ ? "; made " + outcome_->tuning.file.stem().string() : "";
}

}  // namespace digitlab::viewer
