#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "host/studio/timeline.hpp"
#include "host/train/learning_curve.hpp"

namespace digitlab {

enum class RunState { preparing, running, paused, saving, finished, stopped, failed };

// All there is to show of a run at one moment. Once it is published it never changes.
struct RunRecord {
  RunState state = RunState::preparing;
  Recipe recipe;  // as the user set it
  std::int64_t step = 0;
  std::int64_t total_steps = 0;
  double samples_per_second = 0.0;

  // These two go on through "train more", so their steps count from the model's first run.
  LearningCurves curves;
  Timeline timeline;

  std::shared_ptr<const Model> model;       // as the run began; null while it prepares
  std::shared_ptr<const Samples> examples;  // a few hundred of its training samples
  std::vector<float> gradient_sizes;
  std::vector<std::string> log;

  std::string train_command;
  std::string device_flags;
  std::filesystem::path file;   // the latest saved model, if there is one
  std::optional<Score> result;  // on the test sets, at the end
  std::string error;            // why it failed, or why it could not save and has paused

  bool ended() const { return state >= RunState::finished; }

  // What gives the same weights on the command line.
  std::string command() const {
    const bool early = state == RunState::stopped;
    return train_command + (early ? " --steps " + std::to_string(step) : "") + device_flags;
  }
};

}  // namespace digitlab
