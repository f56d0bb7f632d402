#pragma once

#include <optional>
#include <string>

#include "host/studio/drawing_set.hpp"
#include "host/studio/fine_tuning.hpp"
#include "viewer/data/chosen_model.hpp"
#include "viewer/shell/task.hpp"

namespace digitlab::viewer {

// The card that fine-tunes a model on the user's drawings, and reports what that changed.
class TuningCard {
 public:
  TuningCard(App& app, ChosenModel& model) : app_(app), model_(model) {}

  void update();
  void show(Rect area, const DrawingSet& drawings);

  bool busy() const { return task_.running(); }
  std::string summary() const;

 private:
  struct Outcome {
    FineTuning tuning;
    std::string command;
  };

  void start(const DrawingSet& drawings);
  void show_outcome(Rect area, const Outcome& outcome);

  App& app_;
  ChosenModel& model_;
  Task<Outcome> task_;
  std::optional<Outcome> outcome_;
};

}  // namespace digitlab::viewer
