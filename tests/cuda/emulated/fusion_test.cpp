// What the rewrite chooses. tests/networks checks what its choices compute.

#include "host/runtime/cuda/fusion.hpp"

#include <gtest/gtest.h>

#include "host/model/recipe_file.hpp"
#include "host/plan/training_plan.hpp"
#include "host/runtime/cuda/queues.hpp"
#include "host/train/trainer.hpp"

namespace digitlab::cuda {
namespace {

// One step on blank pictures, which is only ever rehearsed.
class Step {
 public:
  explicit Step(const Recipe& recipe)
      : samples_{.shape = {28, 28, 1},
                 .bytes = std::vector<std::uint8_t>(recipe.batch * 28 * 28),
                 .labels = std::vector<std::int32_t>(recipe.batch)},
        training_(arena_, untrained_model(recipe, samples_, std::vector<std::string>(10)), samples_,
                  Format::f16, PlanStyle::fused),
        plan_(training_.step(recipe.batch)) {}

  Plan& plan() { return plan_; }

  Needs needs(std::size_t shared_kibibytes = 64) {
    const auto keep = [&](std::size_t bytes, bool /*zeroed*/) {
      return arena_.allocate(bytes, Format::u8).data;
    };
    Needs needs;
    Rehearsal rehearsal(backend_, needs);
    for (const Task& task :
         fuse(plan_, {backend_.multiprocessors(), shared_kibibytes << 10, keep})) {
      task.start(rehearsal);
    }
    return needs;
  }

 private:
  CudaBackend backend_{0};
  Arena arena_{backend_};
  Samples samples_;
  TrainingPlan training_;
  Plan plan_;
};

TEST(Fusing, TheUsualRecipesNeedNoCublas) {
  for (const char* name : {"mlp", "cnn-deep", "quick", "standard"}) {
    EXPECT_FALSE(Step(load_recipe(name)).needs().cublas) << name;
  }
}

TEST(Fusing, ADenseChainMustFitSharedMemory) {
  Recipe recipe = load_recipe("mlp");
  recipe.layers.front().units = 800;
  Step step(recipe);
  EXPECT_EQ(step.needs(99).launches, 3);
  EXPECT_GT(step.needs(64).launches, 3);
}

TEST(Fusing, ATensorThatIsReadLaterIsStored) {
  Step step(load_recipe("mlp"));
  const View hidden = std::get<PointwiseForward>(step.plan()[2]).output;
  float elsewhere = 0.0f;
  step.plan().emplace_back(Mask{1, hidden.as<float>(), &elsewhere});
  EXPECT_GT(step.needs().launches, 4);
}

}  // namespace
}  // namespace digitlab::cuda
