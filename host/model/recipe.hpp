#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "host/model/layer.hpp"
#include "kernels/math/augmentation.hpp"
#include "kernels/math/loss.hpp"
#include "kernels/math/optimizer.hpp"

namespace digitlab {

enum class Optimizer { sgd, nesterov, adagrad, rmsprop, adam, adamw, amsgrad, muon };

struct SpiralSettings {
  int points = 1000;  // of each class
  int classes = 3;
  float noise = 0.2f;

  bool operator==(const SpiralSettings&) const = default;
};

// Everything that decides what a run learns. An unset optional takes the optimiser's own default.
struct Recipe {
  std::string name;
  std::uint64_t seed = 1;

  std::vector<std::string> data;  // empty: MNIST, or synthetic digits when it cannot be had
  std::vector<std::string> test_data;
  float validation = 0.0f;  // the fraction of the training samples held back
  SpiralSettings spiral;
  bool binarize = false;
  Augmentation augmentation;

  std::vector<Layer> layers;  // all but the last
  Objective objective;

  double epochs = 1.0;
  int batch = 128;

  Optimizer optimizer = Optimizer::adam;
  std::optional<float> lr;
  std::optional<float> momentum;  // SGD, Nesterov and Muon
  float beta1 = 0.9f;
  std::optional<float> beta2;  // also RMSProp's decay
  std::optional<float> epsilon;
  std::optional<float> weight_decay;  // decoupled, as in AdamW
  float l1 = 0.0f;
  float l2 = 0.0f;
  float adam_lr = 0.003f;  // with Muon: AdamW's rate for all but the hidden weights
  int muon_steps = 5;      // Newton-Schulz iterations
  float average = 0.0f;    // decay of the weights' moving average; 0 keeps none

  ScheduleKind schedule = ScheduleKind::constant;
  float warmup = 0.0f;        // fraction of the run
  double drop_every = 10.0;   // stepped: epochs between drops
  float drop_factor = 0.1f;   // stepped
  float decay = 1e-3f;        // inverse-time: per step
  float final_factor = 0.0f;  // linear and cosine
};

// The recipe with every optional filled in.
Recipe with_optimizer_defaults(Recipe recipe);

}  // namespace digitlab
