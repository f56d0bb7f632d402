#include "tests/networks/examples.hpp"

#include <algorithm>
#include <sstream>

#include "host/model/recipe_settings.hpp"
#include "host/train/trainer.hpp"

namespace digitlab::test {

Recipe recipe_with(std::string_view settings) {
  std::istringstream text{std::string(settings)};
  std::vector<Setting> parsed;
  Setting setting;
  while (std::getline(text >> std::ws, setting.key, '=') &&
         std::getline(text, setting.value, ';')) {
    parsed.push_back(setting);
  }
  return with_settings({}, parsed);
}

Samples noise_samples(Shape shape, int count, int classes) {
  const Values pixels = reference::random_values(count * shape.size(), 1, 128.0, 128.0);
  Samples samples{.shape = shape, .bytes = {pixels.begin(), pixels.end()}};
  for (int i = 0; i < count; ++i) samples.labels.push_back(i == 4 ? kNoClass : i % classes);
  return samples;
}

Model random_model(const Recipe& recipe, const Samples& samples, int classes) {
  Model model = untrained_model(recipe, samples, std::vector<std::string>(classes));
  const auto randomize = [&](Slice slice, double mean) {
    std::ranges::copy(reference::random_values(slice.count, slice.offset, 0.3, mean),
                      model.values.begin() + slice.offset);
  };
  for (const PlacedLayer& placed : model.network.layers()) {
    if (!placed.layer.has_weights()) randomize(placed.weights, 1.0);
    randomize(placed.biases, 0.0);
    randomize(placed.running_mean, 0.0);
    randomize(placed.running_variance, 1.0);
  }
  return model;
}

}  // namespace digitlab::test
