#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "host/dataset/standardization.hpp"
#include "host/model/network.hpp"
#include "host/model/recipe.hpp"
#include "kernels/operations.hpp"

namespace digitlab {

// What an unfinished run needs, beside its model's recipe, to go on bit for bit.
struct TrainingState {
  std::int64_t step = 0;  // steps done
  // Flat buffers by name: the optimiser's moments, and the raw values behind a moving average.
  std::map<std::string, std::vector<float>> buffers;
};

struct Model {
  Network network;
  std::vector<float> values;  // laid out as `network` says
  std::vector<std::string> classes;
  InputScaling scaling;
  Standardization standardization;
  bool normalizes_ink = true;  // pictures are cropped and centred like MNIST's, not just resized
  float temperature = 1.0f;    // divides the logits, to calibrate the probabilities
  Recipe recipe;
  std::map<std::string, std::string> provenance;  // data, seed, device, date, accuracy and the like
  std::optional<TrainingState> state;
};

}  // namespace digitlab
