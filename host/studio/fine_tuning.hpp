#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "host/model/model_store.hpp"
#include "host/support/reporter.hpp"
#include "host/train/evaluation.hpp"

namespace digitlab {

struct BeforeAndAfter {
  Score before;
  Score after;
};

struct FineTuning {
  BeforeAndAfter taught;       // on the drawings that it trained on
  BeforeAndAfter held_back;    // on those that it did not; there may be none
  BeforeAndAfter reference;    // on the test split of `reference_name`
  std::string reference_name;  // "mnist", or "synthetic" where that is absent
  std::filesystem::path file;
  double seconds = 0.0;
};

// Whether it reads handwritten digits of MNIST's size.
bool can_be_taught(const Model& model);

// Teaches a digit model the labelled drawings of a stroke file, and saves it as a new model. The
// third drawing of each digit, and every fourth after it, is held back to measure with. The rest
// are a small share of a brief run among ordinary digits, which keep the model from forgetting
// those. It never downloads. A stop request throws Interrupted, and nothing is saved.
FineTuning fine_tune(Backend& backend, const Execution& execution, const Model& model,
                     const std::filesystem::path& drawings, ModelDestination destination,
                     Reporter& reporter);

// A new name in the user's folder, such as "handwriting-mine-1".
ModelDestination fine_tuned_destination(const std::filesystem::path& model_file);

}  // namespace digitlab
