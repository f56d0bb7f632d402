#pragma once

#include <cstdint>
#include <filesystem>
#include <limits>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "host/support/error.hpp"
#include "host/support/stopwatch.hpp"
#include "host/train/evaluation.hpp"
#include "host/train/learning_curve.hpp"
#include "host/train/run_start.hpp"
#include "host/train/trainer.hpp"

namespace digitlab {

inline constexpr std::int64_t kAllSteps = std::numeric_limits<std::int64_t>::max();

// A model could not be written. Its run is unharmed, and may go on or try again.
class SaveError : public Error {
 public:
  using Error::Error;
};

struct TestScore {
  std::string name;
  TestPart part = TestPart::test_split;
  Score score;
};

struct RunResult {
  Model model;  // calibrated, with its provenance
  std::vector<TestScore> tests;
  Score total;                 // over all of them
  std::filesystem::path file;  // empty for a run with nowhere to save
};

// One training run, which its owner drives a slice at a time: pausing is not calling advance().
// One thread at a time may use it. Runs on separate back ends may share their data and run at once.
class Run {
 public:
  // `backend` must outlive it. With no destination, nothing is ever saved.
  Run(Backend& backend, const Execution& execution, const RunStart& start,
      std::shared_ptr<const TrainingData> data, std::optional<ModelDestination> destination,
      Reporter& reporter);

  // The step, the total, the precision and the gradients' sizes.
  const Trainer& trainer() const { return trainer_; }
  const Network& network() const { return network_; }
  const TrainingData& data() const { return *data_; }
  bool finished() const { return trainer_.step() >= trainer_.total_steps(); }

  // Takes as many steps as last about 60 ms: at least one, and at most `most_steps`. Returns their
  // score. Now and then it saves the partial file. Divergence is an Error, which ends the run.
  Score advance(std::int64_t most_steps = kAllSteps);

  // Scores the model as it stands, and adds that to the held-out curve: on the validation split,
  // or with none, on up to 2,000 samples of the first test set.
  Score validate();

  const LearningCurves& curves() const { return curves_; }
  double seconds() const { return seconds_; }  // spent initialising the weights, and on steps
  std::optional<float> last_loss() const { return last_loss_; }

  // The model as it stands, with its provenance, and its training state while steps remain.
  Model snapshot() const;

  // For an interrupted run: saves NAME.partial.safetensors, and returns that file.
  std::filesystem::path save_partial();

  // For a run that ends as asked, at any step: calibrates, scores each test set and saves.
  RunResult finish() { return finish(snapshot()); }
  RunResult finish(Model model);  // the same for a snapshot whose values the owner has changed

 private:
  static constexpr double kSecondsBetweenSaves = 10.0;

  Model begin(const RunStart& start, Reporter& reporter);
  using Saving = std::filesystem::path (ModelDestination::*)(const Model&);
  std::filesystem::path save(const Model& model, Saving saving);

  Backend& backend_;
  Execution execution_;
  std::shared_ptr<const TrainingData> data_;
  // begin() sets these two, so they come before the trainer.
  Network network_;
  double seconds_ = 0.0;
  Trainer trainer_;

  std::optional<ModelDestination> destination_;
  double next_save_ = kSecondsBetweenSaves;  // in seconds()

  std::int64_t slice_ = 1;
  std::optional<float> last_loss_;
  LearningCurves curves_;

  std::unique_ptr<Inference> validator_;
  std::optional<Samples> test_sample_;
};

}  // namespace digitlab
