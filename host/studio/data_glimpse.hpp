#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "host/dataset/catalogue.hpp"
#include "host/dataset/samples.hpp"
#include "host/model/recipe.hpp"
#include "host/support/reporter.hpp"

// What a recipe would train on, found out without any download.

namespace digitlab {

inline constexpr int kExamples = 600;

// The set of that name, if it is a published one that has yet to be downloaded.
std::optional<DatasetStatus> absent_set(std::string_view source);

// The first such set of those that a recipe trains or scores on.
std::optional<DatasetStatus> absent_set(const Recipe& recipe);
void require_on_this_machine(const Recipe& recipe);

struct DataGlimpse {
  Samples examples;
  int classes = 0;
  std::string description;  // "mnist: 60000 samples of 10 classes"
  bool stands_in = false;   // the examples are synthetic digits, as the set is absent
};

DataGlimpse glimpse_of_data(const Recipe& recipe, Reporter& reporter);

// Whether two recipes have the same glimpse.
bool same_data(const Recipe& a, const Recipe& b);

struct LayerRow {
  Shape output;
  int parameters = 0;
};

// A row for each hidden layer and one for the last, or as many as fit and why the next does not.
struct LayerTable {
  std::vector<LayerRow> rows;
  int parameters = 0;
  std::string problem;
};

LayerTable layer_table(const Recipe& recipe, Shape input, int classes);

}  // namespace digitlab
