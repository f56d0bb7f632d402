#include "host/train/run.hpp"

#include <gmock/gmock.h>

#include "host/model/model_file.hpp"
#include "host/support/error.hpp"
#include "host/train/step_check.hpp"
#include "tests/support/scratch_folder.hpp"

namespace digitlab {
namespace {

namespace fs = std::filesystem;

class RunTest : public testing::Test {
 protected:
  digitlab::Run run_of(const RunStart& start, std::optional<ModelDestination> destination = {}) {
    const auto data = std::make_shared<const TrainingData>(load_data_for(start, silent));
    return {*cpu, {}, start, data, std::move(destination), silent};
  }

  static RunResult completed(digitlab::Run&& run) {
    while (!run.finished()) run.advance();
    return run.finish();
  }

  Recipe recipe{.name = "small",
                .data = {"spiral"},
                .spiral = {.points = 200},
                .layers = parse_layers("dense 8, batchnorm, tanh"),
                .epochs = 3,
                .batch = 50,
                .lr = 0.02f};
  std::unique_ptr<Backend> cpu = open_cpu(1);
  Reporter silent;
  test::ScratchFolder folder;
};

TEST_F(RunTest, SingleStepsSnapshotsAndValidationChangeNothing) {
  digitlab::Run watched = run_of({recipe});
  while (!watched.finished()) {
    const std::int64_t step = watched.trainer().step();
    EXPECT_EQ(watched.advance(1).total, watched.trainer().rows_at(step));
    watched.validate();
    EXPECT_EQ(watched.snapshot().state.has_value(), !watched.finished());
  }
  const RunResult result = watched.finish();
  EXPECT_EQ(result.model.values, completed(run_of({recipe})).model.values);
  EXPECT_EQ(std::ssize(watched.curves().training.points()), watched.trainer().total_steps());
  EXPECT_EQ(watched.curves().held_out.points().back().score.correct, result.total.correct);
}

TEST_F(RunTest, FinishingRemovesThePartialFileThatItResumed) {
  const fs::path file = folder / "a.safetensors";
  digitlab::Run first = run_of({recipe}, ModelDestination::file(file));
  first.advance(1);
  const fs::path partial = first.save_partial();
  EXPECT_FALSE(fs::exists(file));

  EXPECT_EQ(completed(run_of(resumed_run(partial), ModelDestination::file(file, partial))).file,
            file);
  EXPECT_FALSE(fs::exists(partial));
  EXPECT_FALSE(load_model(file).state);
}

TEST_F(RunTest, OtherClassesGetAFreshLastLayerOnTheSameHiddenOnes) {
  const Model before = completed(run_of({recipe})).model;
  const Model after =
      run_of(further_run(before, {}, std::vector<Setting>{{"spiral-classes", "5"}})).snapshot();
  EXPECT_EQ(after.network.classes(), 5);
  EXPECT_FALSE(after.provenance.contains("accuracy"));
  const auto values = [](const Model& model, int layer, Slice PlacedLayer::* part) {
    const auto own = (model.network.layers()[layer].*part).of(std::span(model.values));
    return std::vector(own.begin(), own.end());
  };
  EXPECT_EQ(values(after, 0, &PlacedLayer::weights), values(before, 0, &PlacedLayer::weights));
  EXPECT_EQ(values(after, 1, &PlacedLayer::biases), values(before, 1, &PlacedLayer::biases));
  EXPECT_EQ(values(after, 1, &PlacedLayer::running_variance),
            values(before, 1, &PlacedLayer::running_variance));
}

TEST_F(RunTest, TrainingMoreStartsFromTheSameWeightsAtStepZero) {
  digitlab::Run first = run_of({recipe});
  first.advance(1);
  const Model unfinished = first.snapshot();
  const digitlab::Run more = run_of(further_run(unfinished));
  EXPECT_EQ(more.trainer().step(), 0);
  EXPECT_EQ(more.snapshot().values, unfinished.values);
}

TEST_F(RunTest, CalibratesOnValidationOrElseOnlyAgainstLabelSmoothing) {
  EXPECT_EQ(completed(run_of({recipe})).model.temperature, 1.0f);

  recipe.objective.label_smoothing = 0.3f;
  Model model = completed(run_of({recipe})).model;
  EXPECT_EQ(model.provenance["calibration"], "training samples");
  EXPECT_LT(model.temperature, 1.0f);

  recipe.validation = 0.3f;
  model = completed(run_of({recipe})).model;
  EXPECT_EQ(model.provenance["calibration"], "validation split");
}

TEST_F(RunTest, TheStepCheckPassesOnTheCpuAndFailsOnNaN) {
  const StepCheck check = check_step(*cpu, {.plan = PlanStyle::plain}, *cpu);
  EXPECT_TRUE(check.passed()) << check.loss_error << ' ' << check.update_error;
  EXPECT_FALSE(StepCheck{.update_error = std::nan("")}.passed());
}

}  // namespace
}  // namespace digitlab
