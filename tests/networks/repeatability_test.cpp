// A seed decides a run: on another back end up to rounding, and on the same one bit for bit.

#include <cstring>

#include "host/train/trainer.hpp"
#include "tests/networks/examples.hpp"
#include "tests/operations/backend_fixture.hpp"

namespace digitlab::test {
namespace {

constexpr const char* kConvolutional =
    "layers=conv 8 3 stride 2, relu, batchnorm, conv 8 2 same, gelu, maxpool 2, dropout 0.3,"
    "dense 12, batchnorm, tanh;";
constexpr const char* kDense = "layers=dense 32, relu, dropout 0.3, dense 16, relu;";

// Two steps of eight samples and one of five make an epoch.
constexpr int kSamples = 21;
constexpr const char* kRun =
    "batch=8; schedule=cosine; warmup=0.2; rotation=10; shift=1; elastic=1; noise=0.05;";

struct Outcome {
  std::vector<float> losses;
  std::vector<float> values;
};

bool same_bits(const std::vector<float>& a, const std::vector<float>& b) {
  return a.size() == b.size() && std::memcmp(a.data(), b.data(), a.size() * sizeof(float)) == 0;
}

class RunFixture : public BackendFixture {
 protected:
  // Each `stint` steps, the trainer is thrown away, and a new one starts from its snapshot.
  Outcome train(Backend& device, const std::string& settings, std::int64_t stint = 1000) const {
    Model model = random_model(recipe_with(kRun + settings), samples_, 4);
    Outcome outcome;
    do {
      Trainer trainer(device, {GetParam().precision}, model, samples_);
      for (const StepRecord& record : trainer.advance(stint)) outcome.losses.push_back(record.loss);
      model = trainer.snapshot();
    } while (model.state);
    outcome.values = model.values;
    return outcome;
  }

  void check_resuming(const std::string& layers) const {
    for (const char* optimizer :
         {"sgd", "sgd; momentum=0.9", "nesterov", "adagrad", "rmsprop", "adam; average=0.8",
          "adamw", "amsgrad; beta2=0.5", "muon; muon-steps=2; average=0.8"}) {
      SCOPED_TRACE(optimizer);
      const std::string settings = layers + "epochs=1.67; optimizer=" + optimizer;
      const Outcome whole = train(backend(), settings);
      const Outcome resumed = train(backend(), settings, 1);
      EXPECT_EQ(whole.losses.size(), 5U);
      EXPECT_EQ(resumed.losses, whole.losses);
      EXPECT_TRUE(same_bits(resumed.values, whole.values));
    }
  }

 private:
  Samples samples_ = noise_samples({9, 9, 1}, kSamples, 4);
};

DIGITLAB_SUITE_ON_EVERY_TARGET(Runs, RunFixture);

TEST_P(Runs, OneSeedGivesTheSameBits) {
  for (const std::string layers : {kConvolutional, kDense}) {
    const Outcome first = train(backend(), layers + "seed=5");
    EXPECT_TRUE(same_bits(train(*open(), layers + "seed=5").values, first.values));
    EXPECT_NE(train(backend(), layers + "seed=6").losses, first.losses);
  }
}

TEST_P(Runs, ConvolutionalResumesAtEveryStepBitForBit) { check_resuming(kConvolutional); }
TEST_P(Runs, DenseResumesAtEveryStepBitForBit) { check_resuming(kDense); }

DIGITLAB_SUITE_ON(Agreement, RunFixture, kCpuFp32, kCudaFp32);

TEST_P(Agreement, TenLossesMatchThoseOfOneCpuThread) {
  for (const std::string layers : {kConvolutional, kDense}) {
    for (const char* optimizer : {"adam; lr=0.01", "muon"}) {
      const std::string settings = layers + "epochs=3.33; optimizer=" + optimizer;
      SCOPED_TRACE(settings);
      const Values expected = widened(train(*open_cpu(1), settings).losses);
      EXPECT_EQ(expected.size(), 10U);
      EXPECT_TRUE(reference::close(widened(train(backend(), settings).losses), expected, 1e-3));
    }
  }
}

}  // namespace
}  // namespace digitlab::test
