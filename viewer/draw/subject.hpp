#pragma once

#include <optional>
#include <string>

#include "host/dataset/samples.hpp"
#include "host/model/model.hpp"

namespace digitlab::viewer {

// A stored sample that stands in for the drawing until the canvas changes.
struct ShownSample {
  Samples one;
  std::string caption;
  std::string label;  // its class's name; empty if it has none
};

inline ShownSample shown_sample(Samples one, std::string caption, const Model& model) {
  const int label = one.labels.empty() ? kNoClass : one.labels[0];
  const bool known = label >= 0 && label < std::ssize(model.classes);
  return {std::move(one), std::move(caption), known ? model.classes[label] : ""};
}

// What the Draw tab's models are given, beside the canvas.
struct Subject {
  std::optional<ShownSample> sample;
  bool normalize = true;
  int focus = 0;  // which of several digits the networks are shown at work on
};

}  // namespace digitlab::viewer
