#include "viewer/data/teacher.hpp"

#include <numeric>

#include <fmt/format.h>

#include "host/cli/framework/wording.hpp"
#include "host/ink/reader.hpp"
#include "host/studio/fine_tuning.hpp"
#include "viewer/shell/pacing.hpp"
#include "viewer/widgets/fields.hpp"

namespace digitlab::viewer {
namespace {

constexpr int kDigits = 10;

bool digit_pressed(int digit) {
  return pressed(static_cast<ImGuiKey>(ImGuiKey_0 + digit)) ||
         pressed(static_cast<ImGuiKey>(ImGuiKey_Keypad0 + digit));
}

}  // namespace

Teacher::Teacher(App& app, ChosenModel& model) : app_(app), model_(model), canvas_(app) {}

void Teacher::reload() {
  chosen_.reset();
  app_.messages.attempt([&] { set_.refresh(); });
}

void Teacher::show(Rect canvas_area, Rect review_area) {
  show_canvas(canvas_area);
  show_review(review_area);
}

void Teacher::show_canvas(Rect area) {
  const Card card("canvas", area, "CANVAS");
  Rect body = remaining();
  canvas_.show_tools(card.header());
  const float rows = 2 * ImGui::GetFrameHeight() + px(44);
  const Rect square = body.cut_top(std::min(body.width(), body.height() - rows), px(10));
  const int asked = set_.next_digit();
  canvas_.show(square, guided_ ? fmt::format("Draw {} {}", asked == 8 ? "an" : "a", asked)
                               : "Draw a digit, then press its key");
  if (canvas_.drawing()) chosen_.reset();

  show_digits(body.cut_top(ImGui::GetFrameHeight() + px(20), px(10)));
  Rect row = body.cut_top(ImGui::GetFrameHeight());
  ImGui::SetCursorScreenPos(row.min);
  if (bool on = guided_; toggle("Guide me", on) || pressed(ImGuiKey_A)) guided_ = !guided_;
  hint("Ask for each digit in turn (A)");
  if (!guided_) return;
  const bool drawn = !canvas_.sketch().is_blank();
  const std::string keep = fmt::format("Keep it as {} (Space)###keep", asked);
  if (primary_button_at(row.cut_right(px(180)), keep.c_str(), drawn) ||
      (drawn && (pressed(ImGuiKey_Space) || pressed(ImGuiKey_Enter)))) {
    label_with(asked);
  }
}

void Teacher::show_digits(Rect row) {
  const float width = (row.width() + px(4)) / kDigits;
  const int asked = guided_ ? set_.next_digit() : -1;
  for (int digit = 0; digit < kDigits; ++digit) {
    Rect key = row.cut_left(width - px(4), px(4));
    const std::string name = std::to_string(digit);
    const int count = set_.count_of(name);
    draw_text(key.cut_bottom(px(16), px(2)), std::to_string(count),
              {Font::regular, 12, count > 0 ? color::kAccent : color::kFaint}, kCenter);
    if (choice_at(name.c_str(), key, digit == asked, color::kControl) || digit_pressed(digit))
      label_with(digit);
    hint(chosen_ ? "Give the chosen drawing this label" : "Keep the drawing with this label");
    draw_text(key, name, style::kStrong, kCenter);
  }
}

void Teacher::label_with(int digit) {
  if (canvas_.drawing()) return;
  app_.messages.attempt([&] {
    if (chosen_) {
      set_.relabel(*std::exchange(chosen_, std::nullopt), std::to_string(digit));
      return;
    }
    if (canvas_.sketch().is_blank()) {
      app_.messages.note("Draw a digit first, or click a drawing to relabel it.");
      return;
    }
    set_.add({canvas_.sketch().strokes(), std::to_string(digit)});
    canvas_.sketch().clear();
    gallery_.scroll_to_top();
    app_.play(Sound::sure);
  });
  wake();
}

void Teacher::refresh_pictures() {
  if (pictured_revision_ == set_.revision() && pictured_model_ == model_.model()) return;
  pictured_revision_ = set_.revision();
  pictured_model_ = model_.model();
  pictures_ = normalized_drawings(set_.drawings(), kMnistShape);
  guesses_.clear();
  if (!can_be_taught(*pictured_model_) || pictures_.count() == 0) return;
  Samples inputs = pictures_;
  inputs.shape = pictured_model_->network.input();
  for (const Reading& reading :
       Reader(app_.backend(), app_.options.device.execution, *pictured_model_).read(inputs)) {
    guesses_.push_back(reading.text);
  }
}

void Teacher::show_review(Rect area) {
  const Card card("drawings", area, "MY DRAWINGS");
  Rect body = remaining();
  Rect header = card.header();
  if (icon_button_at(header.cut_right(header.height(), px(2)), Icon::trash,
                     "Delete the chosen drawing (Backspace)", chosen_.has_value()) ||
      pressed(ImGuiKey_Backspace)) {
    app_.messages.attempt([&] {
      if (chosen_) set_.remove(*std::exchange(chosen_, std::nullopt));
    });
  }
  if (icon_button_at(header.cut_right(header.height(), px(8)), Icon::undo,
                     "Undo the last change to the drawings (U)", set_.can_undo()) ||
      pressed(ImGuiKey_U)) {
    chosen_.reset();
    app_.messages.attempt([&] { set_.undo(); });
  }

  const std::vector<Drawing>& drawings = set_.drawings();
  if (drawings.empty()) {
    draw_placeholder(
        body,
        "Each drawing is saved the moment you label it. Three of each digit are enough to start.");
    return;
  }
  draw_text(header, cli::grouped(std::ssize(drawings)) + ", newest first", style::kCaption);
  draw_text(body.cut_bottom(px(16), px(6)),
            chosen_ ? "Press a digit to relabel it, or Backspace to delete it."
                    : "Click one to relabel or delete it.",
            style::kCaption.in(chosen_ ? color::kAccent : color::kFaint));
  refresh_pictures();
  std::vector<int> places(drawings.size());
  std::iota(places.rbegin(), places.rend(), 0);
  const auto describe = [&](int place) {
    const std::string& name = drawings[place].label;
    TileText text{name, "Labelled " + name, !guesses_.empty() && guesses_[place] != name,
                  place == chosen_};
    if (text.wrong) text.caption += " → " + guesses_[place];
    if (text.wrong)
      text.explanation += fmt::format(", but {} reads {}", model_.name(), guesses_[place]);
    return text;
  };
  if (const std::optional<int> clicked = gallery_.show(body, pictures_, places, describe)) {
    chosen_ = chosen_ == clicked ? std::nullopt : clicked;
  }
}

std::string Teacher::summary() const {
  std::string text = cli::counted(std::ssize(set_.drawings()), "drawing");
  if (chosen_) text += fmt::format(", number {} chosen", *chosen_ + 1);
  if (guided_) text += fmt::format(", next a {}", set_.next_digit());
  return text;
}

}  // namespace digitlab::viewer
