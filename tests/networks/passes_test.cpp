// Whole networks, as Trainer, Inference and Probe run them, against the reference.

#include <cmath>

#include "host/train/inference.hpp"
#include "host/train/probe.hpp"
#include "host/train/trainer.hpp"
#include "tests/networks/examples.hpp"
#include "tests/operations/backend_fixture.hpp"
#include "tests/reference/gather.hpp"
#include "tests/reference/loss.hpp"
#include "tests/reference/network.hpp"

namespace digitlab::test {
namespace {

using reference::part;

struct Example {
  Shape shape;
  int classes;
  const char* settings;
};

constexpr Example kDense[] = {
    {{4, 5, 1}, 3, "output=tanh"},
    {{28, 28, 1}, 10, "layers=dense 128, relu, dense 64, relu"},
    {{8, 8, 1},
     10,
     "layers=dense 32, sigmoid, dense 16, sigmoid; output=sigmoid; loss=squared-error"},
    {{3, 7, 1},
     5,
     "layers=dropout 0.2, dense 33, gelu, dropout 0.3, dense 7, dense 19, leaky-relu, tanh;"
     "output=sigmoid; loss=binary-cross-entropy; rotation=10; noise=0.1"},
    {{1, 1, 6},
     2,
     "layers=batchnorm, dense 24, batchnorm, tanh, dense 9, gelu, batchnorm, sigmoid, dropout 0.1;"
     "loss=squared-error; binarize=true"}};

constexpr Example kConvolutional[] = {
    {{9, 8, 1},
     10,
     "layers=conv 8 3, relu, batchnorm, conv 16 5 stride 2 same, relu, batchnorm, dropout 0.4,"
     "dense 16, relu, batchnorm, dropout 0.4; label-smoothing=0.1; shift=1; scale=0.1"},
    {{8, 8, 1},
     10,
     "layers=conv 16 5 stride 2 same, batchnorm, relu, conv 32 3 same, batchnorm, relu,"
     "conv 16 3 stride 2 same, batchnorm, relu"},
    {{9, 11, 3},
     3,
     "layers=dropout 0.1, conv 5 2 same, leaky-relu, maxpool 2, batchnorm, conv 7 2, gelu,"
     "avgpool 2, tanh, dense 6, sigmoid"},
    {{10, 9, 2},
     4,
     "layers=avgpool 2, tanh, conv 8 1, conv 3 4 stride 3 same, dropout 0.2, batchnorm, gelu;"
     "loss=binary-cross-entropy"},
    {{8, 7, 2},
     3,
     "layers=conv 4 3 pad 2 0 1, leaky-relu 0.3, batchnorm, leaky-relu 0.1, maxpool 3 stride 2 "
     "same,"
     "tanh, avgpool 2 stride 1 pad 1 zeros, avgpool 3 stride 2 pad 0 1"}};

constexpr int kSamples = 31;
constexpr int kBatch = 19;

double size(const Values& values) {
  return std::sqrt(reference::dot(values, values) / values.size());
}
Values minus(const Values& a, const Values& b) {
  return reference::plus(a, reference::scaled(b, -1));
}

struct Subject {
  explicit Subject(const Example& example)
      : samples(noise_samples(example.shape, kSamples, example.classes)),
        stored(samples.bytes.begin(), samples.bytes.end()) {
    Recipe recipe = recipe_with(example.settings);
    recipe.optimizer = Optimizer::sgd;
    recipe.lr = kRate;
    recipe.batch = kBatch;
    recipe.seed = 7;
    model = random_model(recipe, samples, example.classes);
  }

  void smooth() {
    for (Layer& layer : model.recipe.layers) {
      if (layer.kind == LayerKind::max_pool) layer.kind = LayerKind::average_pool;
      if (layer.activation == ActivationKind::relu) layer.activation = ActivationKind::gelu;
      if (layer.activation == ActivationKind::leaky_relu) layer.activation = ActivationKind::tanh;
    }
    model = random_model(model.recipe, samples, model.network.classes());
  }

  // All the samples, in order and undistorted.
  Values inputs() const {
    const Gather gather{
        .count = kSamples, .shape = samples.shape, .batch = kSamples, .scaling = model.scaling};
    return reference::batch_at(gather, 0, stored, samples.labels).inputs;
  }

  reference::Batch training_batch(std::int64_t step) const {
    const Gather gather{.count = kSamples,
                        .shape = samples.shape,
                        .batch = kBatch,
                        .shuffle = true,
                        .seed = model.recipe.seed,
                        .augmentation = model.recipe.augmentation,
                        .scaling = model.scaling};
    return reference::batch_at(gather, step, stored, samples.labels);
  }

  static constexpr float kRate = 0.125f;
  Samples samples;
  Values stored;
  Model model;
};

class PassFixture : public BackendFixture {
 protected:
  // As a share of the values' size. Rounding errors add up over the layers.
  double forward_error() const { return is_mixed() ? 8 * rounding_of(format()) : 1e-5; }

  // A step of plain descent shows every gradient.
  void check_step(const Subject& subject, Trainer& trainer, double gradient_error) const {
    const Network& network = subject.model.network;
    const reference::PassSettings settings{true, subject.model.recipe.seed, trainer.step()};
    const reference::Batch batch = subject.training_batch(trainer.step());
    const Values before = widened(trainer.snapshot().values);
    const auto pass = reference::forward(network, before, batch.inputs, settings);
    const auto score =
        reference::score(subject.model.recipe.objective, pass.levels.back(), batch.labels);
    const Values expected =
        reference::backward(network, before, pass, score.logit_gradient, settings).values;

    const StepRecord record = trainer.advance(1).at(0);
    EXPECT_NEAR(record.loss, score.loss, forward_error() * score.loss);
    EXPECT_NEAR(record.correct, score.correct, is_mixed() ? 1 : 0);

    const Values after = widened(trainer.snapshot().values);
    const Values errors =
        minus(reference::scaled(minus(before, after), 1 / Subject::kRate), expected);
    const double least_size = size(expected);  // A bias before a batch norm has no gradient at all.
    for (const PlacedLayer& placed : network.layers()) {
      SCOPED_TRACE(to_string(placed.layer));
      for (const Slice slice : {placed.weights, placed.biases}) {
        if (slice.count == 0) continue;
        const double weight_rounding = rounding_of(Format::f32) / Subject::kRate;
        EXPECT_LT(
            size(part(errors, slice)),
            gradient_error * std::max(size(part(expected, slice)), least_size) + weight_rounding);
      }
      for (const Slice slice : {placed.running_mean, placed.running_variance}) {
        EXPECT_TRUE(reference::close(part(after, slice), part(pass.values, slice),
                                     forward_error() / 10, forward_error() / 10));
      }
    }
  }

  void check_epoch(const Subject& subject, PlanStyle style, double gradient_error) const {
    Trainer trainer(backend(), {GetParam().precision, style}, subject.model, subject.samples);
    check_step(subject, trainer, gradient_error);
    SCOPED_TRACE("the short batch");
    check_step(subject, trainer, gradient_error);
  }

  // Rounding to sixteen bits carries a few values across a rectifier's kink, and each of those has
  // a wholly other gradient. So there, only a smooth twin of the network can be held tightly.
  void check_training(std::span<const Example> examples, PlanStyle style) const {
    for (const Example& example : examples) {
      SCOPED_TRACE(example.settings);
      Subject subject(example);
      if (is_mixed()) {
        check_epoch(subject, style, 8 * std::sqrt(rounding_of(format())));
        subject.smooth();
      }
      check_epoch(subject, style, is_mixed() ? 32 * rounding_of(format()) : 2e-5);
    }
  }

  void check_inference(std::span<const Example> examples) const {
    for (const Example& example : examples) {
      SCOPED_TRACE(example.settings);
      const Subject subject(example);
      const Model& model = subject.model;
      const Values expected =
          reference::forward(model.network, widened(model.values), subject.inputs()).levels.back();
      for (const PlanStyle style : kPlanStyles) {
        Inference inference(backend(), {GetParam().precision, style}, model, {.batch = kBatch});
        EXPECT_TRUE(reference::close(widened(inference.logits(subject.samples)), expected,
                                     forward_error() * reference::largest_magnitude(expected)));
      }
    }
  }
};

DIGITLAB_SUITE_ON_EVERY_TARGET(Passes, PassFixture);

TEST_P(Passes, DenseTrainingFused) { check_training(kDense, PlanStyle::fused); }
TEST_P(Passes, DenseTrainingPlain) { check_training(kDense, PlanStyle::plain); }
TEST_P(Passes, DenseInference) { check_inference(kDense); }
TEST_P(Passes, ConvolutionalTrainingFused) { check_training(kConvolutional, PlanStyle::fused); }
TEST_P(Passes, ConvolutionalTrainingPlain) { check_training(kConvolutional, PlanStyle::plain); }
TEST_P(Passes, ConvolutionalInference) { check_inference(kConvolutional); }

void check_probe(const Subject& subject, Probe& probe, const reference::PassSettings& settings) {
  constexpr int kSample = 2;
  const Network& network = subject.model.network;
  const int inputs = network.input().size();
  const Values values = widened(subject.model.values);
  const Values pull = reference::random_values(network.classes(), 1);
  const auto pass = reference::forward(
      network, values, part(subject.inputs(), {kSample * inputs, inputs}), settings);
  const auto gradients = reference::backward(network, values, pass, pull, settings);

  const auto agrees = [](const std::vector<float>& actual, const Values& expected) {
    return reference::close(widened(actual), expected,
                            1e-5 * reference::largest_magnitude(expected));
  };
  EXPECT_TRUE(agrees(probe.forward(subject.samples, kSample), pass.levels.back()));
  probe.backward(std::vector<float>(pull.begin(), pull.end()));
  for (int level = 0; level < std::ssize(pass.levels); ++level) {
    SCOPED_TRACE(testing::Message() << "level " << level);
    EXPECT_TRUE(agrees(probe.activations(probe.level(level)), pass.levels[level]));
    EXPECT_TRUE(agrees(probe.gradients(probe.level(level)), gradients.levels[level]));
  }
}

// A probe is always in fp32.
DIGITLAB_SUITE_ON(Probes, BackendFixture, kCpuFp32, kCudaFp32);

TEST_P(Probes, EveryLevelWithAndWithoutMasks) {
  for (const Example& example : {kDense[3], kDense[4], kConvolutional[0], kConvolutional[2]}) {
    SCOPED_TRACE(example.settings);
    const Subject subject(example);
    Probe probe(backend(), subject.model);
    check_probe(subject, probe, {});

    reference::PassSettings settings;
    for (const int level : {1, 4, static_cast<int>(subject.model.network.layers().size())}) {
      std::vector<float> factors(probe.level(level).count, 1.0f);
      for (std::size_t i = 1; i < factors.size(); i += 3) factors[i] = 0.0f;
      probe.set_mask(level, factors);
      settings.masks[level] = widened(factors);
    }
    check_probe(subject, probe, settings);
  }
}

}  // namespace
}  // namespace digitlab::test
