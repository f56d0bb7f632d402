#include "viewer/network/neuron_card.hpp"

#include <fmt/format.h>

#include "viewer/shell/pacing.hpp"
#include "viewer/widgets/text.hpp"

namespace digitlab::viewer {
namespace {

constexpr float kWidth = 320;

// With a true minus sign, and enough digits for a small weight.
std::string number(float value) {
  const float size = std::abs(value);
  const std::string digits =
      size > 0 && size < 0.001f ? fmt::format("{:.1e}", size) : fmt::format("{:.3f}", size);
  return value < 0 ? "−" + digits : digits;
}

void show_line(std::string_view what, float value, bool is_result = false) {
  constexpr TextStyle kLine{Font::regular, 15, color::kMuted};
  constexpr TextStyle kResult{Font::medium, 15, color::kText};
  const Rect row = reserve(px(kWidth, 16));
  const TextStyle& look = is_result ? kResult : kLine;
  const ImU32 by_sign = value < 0 ? color::kCool : color::kWarm;
  draw_text(row, what, look);
  draw_text(row, number(value), value == 0 ? look : look.in(by_sign), kRight);
}

void show_rule() { fill(reserve({px(kWidth), 1}), color::kHovered); }

}  // namespace

std::string neuron_name(const Model& model, const Block& block, Neuron neuron) {
  const Shape shape = block.shape;
  const auto [y, x, channel] = position_of(neuron.index, shape);
  if (neuron.level == std::ssize(model.network.layers())) {
    return fmt::format("Output for {}", model.classes.at(neuron.index));
  }
  if (shape.pixels() == 1) return fmt::format("{}, neuron {}", block.name, channel + 1);
  const std::string map = shape.channels > 1 ? fmt::format(", map {}", channel + 1) : "";
  return fmt::format("{}{}, row {}, column {}", block.name, map, y + 1, x + 1);
}

void NeuronCard::refresh(const Dissection& dissection, Neuron neuron) {
  if (neuron_ == neuron && revision_ == dissection.revision()) return;
  neuron_ = neuron;
  revision_ = dissection.revision();
  const Probe& probe = dissection.probe();
  sum_ = neuron_sum(dissection.model(), probe, neuron);
  gradient_ = probe.gradients({probe.level(neuron.level).offset + neuron.index, 1})[0];
  const int columns = static_cast<int>(std::ceil(std::sqrt(sum_.shape.channels)));
  if (!sum_.inputs.empty()) inputs_.set_signed(sum_.shape, sum_.inputs, columns);
  if (!sum_.weights.empty()) weights_.set_signed(sum_.shape, sum_.weights, columns);
}

void NeuronCard::show_pictures() const {
  const auto show = [](const Image& image, Rect area, std::string_view caption) {
    draw_text(area.cut_bottom(px(18), px(4)), caption, style::kCaption, kCenter);
    image.draw_fitted(area);
  };
  Rect area = reserve(px(kWidth, 164));
  if (sum_.weights.empty()) {
    show(inputs_, area, "Its window");
    return;
  }
  show(inputs_, area.cut_left(px(144)), fmt::format("{} inputs", sum_.inputs.size()));
  show(weights_, area.cut_right(px(144)), "Its weights");
  draw_text(area.cut_top(px(142)), "×", style::kHeading.in(color::kMuted), kCenter);
}

void NeuronCard::show_sum() const {
  if (!sum_.weights.empty()) {
    for (const int term : sum_.strongest) {
      const float input = sum_.inputs[term];
      const float weight = sum_.weights[term];
      show_line(fmt::format("{}  ×  {}", number(input), number(weight)), input * weight);
    }
    const std::size_t others = sum_.inputs.size() - sum_.strongest.size();
    if (others > 0) show_line(fmt::format("{} smaller products", others), sum_.rest);
    show_line("bias", sum_.bias);
    show_rule();
  }
  for (const NeuronSum::Step& step : sum_.steps) {
    std::string what = "after " + step.layer;
    if (&step == &sum_.steps.front()) what = sum_.weights.empty() ? step.layer : "sum";
    show_line(what, step.value, &step == &sum_.steps.back());
  }
}

void NeuronCard::show(Rect area, const Dissection& dissection, const Block& block, Neuron neuron) {
  refresh(dissection, neuron);
  const float pointer = ImGui::GetMousePos().x;
  const bool on_left = pointer + px(kWidth + 72) > ImGui::GetIO().DisplaySize.x;
  ImGui::SetNextWindowPos({pointer + px(on_left ? -36 : 36), std::max(area.max.y, px(440))},
                          ImGuiCond_Always, {on_left ? 1.0f : 0.0f, 1.0f});
  if (!ImGui::BeginTooltip()) return;
  if (ImGui::IsWindowAppearing()) wake();
  label(neuron_name(dissection.model(), block, neuron), style::kStrong);
  if (!sum_.inputs.empty()) show_pictures();
  ImGui::PushStyleVarY(ImGuiStyleVar_ItemSpacing, px(4));
  show_sum();
  if (dissection.has_gradients()) show_line("gradient", gradient_, true);
  if (dissection.is_off(neuron)) label("Switched off", style::kCaption.in(color::kBad));
  ImGui::PopStyleVar();
  ImGui::EndTooltip();
}

}  // namespace digitlab::viewer
