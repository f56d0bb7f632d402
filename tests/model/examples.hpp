#pragma once

#include <gmock/gmock.h>

#include "host/model/model.hpp"
#include "host/support/error.hpp"

namespace digitlab::test {

// Matches a function that throws a `Kind` whose message holds all the pieces.
template <class Kind = Error, class... Pieces>
auto fails_with(const Pieces&... pieces) {
  return testing::ThrowsMessage<Kind>(testing::AllOf(testing::HasSubstr(pieces)...));
}

// Every kind of tensor, on an input whose three sides differ. Each value is its index plus one.
inline Model example_model() {
  Model model{
      .classes = {"cat", "a \"dog\", maybe", "é"},
      .scaling = {.scale = 0.1f, .binarize = true},
      .standardization = {{1.5f, -2.0f}, {0.25f, 3.0f}},
      .normalizes_ink = false,
      .temperature = 1.3f,
      .recipe = {.name = "example",
                 .data = {"mnist", "/sets/it's \"mine\", ü.csv"},
                 .layers = parse_layers("conv 3 2, batchnorm, relu, dropout 0.1, dense 4"),
                 .optimizer = Optimizer::muon},
      .provenance = {{"device", "cpu"}, {"layers", "two\nlines"}},
      .state = TrainingState{.step = 7, .buffers = {{"first", {0.5f, -0.25f}}, {"none", {}}}}};
  model.network = Network::classifier({4, 3, 2}, model.recipe.layers, 3, {});
  model.values.resize(model.network.value_count());
  for (const PlacedLayer& placed : model.network.layers()) {
    for (const Slice slice :
         {placed.weights, placed.biases, placed.running_mean, placed.running_variance}) {
      for (int i = slice.offset; i < slice.offset + slice.count; ++i) model.values[i] = i + 1.0f;
    }
  }
  return model;
}

}  // namespace digitlab::test
