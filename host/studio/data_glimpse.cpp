#include "host/studio/data_glimpse.hpp"

#include <algorithm>

#include "host/dataset/selection.hpp"
#include "host/dataset/synthetic.hpp"
#include "host/support/error.hpp"
#include "host/train/evaluation.hpp"

namespace digitlab {
namespace {

std::vector<LayerRow> rows_of(const Network& network) {
  std::vector<LayerRow> rows;
  for (const PlacedLayer& placed : network.layers()) {
    rows.push_back({placed.window.output, placed.weights.count + placed.biases.count});
  }
  return rows;
}

}  // namespace

std::optional<DatasetStatus> absent_set(std::string_view source) {
  for (DatasetStatus& set : list_datasets()) {
    if (set.name == source && !set.present) return std::move(set);
  }
  return std::nullopt;
}

std::optional<DatasetStatus> absent_set(const Recipe& recipe) {
  std::vector<std::string> sources = recipe.data;
  if (sources.empty()) sources.emplace_back(kMnist);
  sources.insert(sources.end(), recipe.test_data.begin(), recipe.test_data.end());
  for (const std::string& source : sources) {
    if (auto set = absent_set(source)) return set;
  }
  return std::nullopt;
}

void require_on_this_machine(const Recipe& recipe) {
  if (const auto set = absent_set(recipe)) {
    throw Error("{} is not on this machine: download it in the Data tab", set->name);
  }
}

DataGlimpse glimpse_of_data(const Recipe& recipe, Reporter& reporter) {
  if (const auto set = absent_set(recipe)) {
    return {synthetic_digits(0, kExamples), find_in_catalogue(set->name)->class_count,
            set->name + " is not on this machine yet", true};
  }
  const TrainingData data = load_training_data(recipe, reporter);
  return {sample_of(data.train, kExamples), static_cast<int>(data.classes.size()),
          fmt::format("{}: {} samples of {} classes", data.name, data.train.count(),
                      data.classes.size())};
}

bool same_data(const Recipe& a, const Recipe& b) {
  return a.data == b.data && a.test_data == b.test_data && a.spiral == b.spiral &&
         a.validation == b.validation;
}

LayerTable layer_table(const Recipe& recipe, Shape input, int classes) {
  LayerTable table;
  // Drops layers from the end until the rest fit.
  for (std::span layers = recipe.layers;; layers = layers.first(layers.size() - 1)) {
    try {
      const Network network = Network::classifier(input, layers, classes, recipe.objective.output);
      table.rows = rows_of(network);
      table.parameters = network.parameters();
      if (!table.problem.empty()) table.rows.pop_back();
      return table;
    } catch (const UsageError& error) {
      table.problem = error.what();
      if (layers.empty()) return table;
    }
  }
}

}  // namespace digitlab
