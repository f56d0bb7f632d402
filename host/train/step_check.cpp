#include "host/train/step_check.hpp"

#include <cmath>

#include "host/train/trainer.hpp"
#include "kernels/math/random.hpp"

namespace digitlab {
namespace {

constexpr int kRows = 16;

Samples random_pictures() {
  Samples samples{.shape = {12, 12, 1}};
  const RandomStream random(1, Purpose::data, 0);
  for (int i = 0; i < kRows * samples.shape.size(); ++i) {
    samples.bytes.push_back(static_cast<std::uint8_t>(random.bits(i)));
  }
  for (int i = 0; i < kRows; ++i) samples.labels.push_back(i % 3);
  return samples;
}

// Smooth activations and plain SGD, since a ReLU's kink or Adam's division would magnify rounding.
Recipe check_recipe() {
  return {.augmentation = {.rotation = 10.0f},
          .layers = parse_layers("conv 16 3, batchnorm, gelu, conv 16 3 stride 2 same, tanh, "
                                 "dropout 0.2, dense 32, gelu"),
          .batch = kRows,
          .optimizer = Optimizer::sgd,
          .lr = 0.1f};
}

}  // namespace

StepCheck check_step(Backend& device, const Execution& execution, Backend& cpu) {
  const Samples samples = random_pictures();
  const Model start = untrained_model(check_recipe(), samples, {"a", "b", "c"});
  Trainer tried(device, execution, start, samples);
  Trainer trusted(cpu, {.precision = Precision::fp32}, start, samples);
  const double tried_loss = tried.advance(1).at(0).loss;
  const double trusted_loss = trusted.advance(1).at(0).loss;

  const std::vector<float> tried_values = tried.snapshot().values;
  const std::vector<float> trusted_values = trusted.snapshot().values;
  double difference = 0.0;
  double update = 0.0;
  for (int i = 0; i < start.network.trainable_end(); ++i) {
    difference += std::pow(tried_values[i] - trusted_values[i], 2);
    update += std::pow(trusted_values[i] - start.values[i], 2);
  }
  return {.format = tried.format(),
          .loss_error = std::abs(tried_loss - trusted_loss) / trusted_loss,
          .update_error = std::sqrt(difference / update)};
}

}  // namespace digitlab
