// Each optimiser, penalty and schedule, set as a user sets it, against a short run of PyTorch.

#include <map>

#include "host/model/torch_layout.hpp"
#include "host/train/inference.hpp"
#include "host/train/trainer.hpp"
#include "tests/networks/examples.hpp"
#include "tests/operations/backend_fixture.hpp"

namespace digitlab::test {
namespace {

struct Trajectory {
  std::string settings;
  Values losses;  // of each step
  Values logits;  // of the finished model
};

struct Recording {
  std::string settings;  // those that all trajectories share
  Samples samples;
  std::map<std::string, std::vector<float>> first_values;
  std::vector<Trajectory> trajectories;
};

Recording recording() {
  return {
#include "tests/networks/trajectories.inc"
  };
}

DIGITLAB_SUITE_ON_EVERY_TARGET(PyTorch, BackendFixture);

TEST_P(PyTorch, Trajectories) {
  const Recording recorded = recording();
  const Execution execution{GetParam().precision};
  const double tolerance = is_mixed() ? 16 * rounding_of(format()) : 2e-5;
  for (const Trajectory& expected : recorded.trajectories) {
    SCOPED_TRACE(expected.settings);
    const Recipe recipe = recipe_with(recorded.settings + expected.settings);
    Model model = untrained_model(recipe, recorded.samples, {"a", "b", "c"});
    for (const TorchTensor& tensor : torch_tensors(model.network)) {
      tensor.put_into(model.values, recorded.first_values.at(tensor.name));
    }

    Trainer trainer(backend(), execution, model, recorded.samples);
    Values losses;
    for (const StepRecord& record : trainer.advance(100)) losses.push_back(record.loss);
    EXPECT_TRUE(reference::close(losses, expected.losses, tolerance));

    Inference inference(backend(), execution, trainer.snapshot());
    const Values logits = widened(inference.logits(recorded.samples));
    EXPECT_TRUE(reference::close(logits, expected.logits, tolerance, tolerance));
  }
}

}  // namespace
}  // namespace digitlab::test
