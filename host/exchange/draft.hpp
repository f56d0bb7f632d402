#pragma once

#include <optional>
#include <vector>

#include "host/exchange/affine.hpp"
#include "host/model/model.hpp"

namespace digitlab {

// What a network reads: pixels, or measured values that are taken as they are.
struct ModelInput {
  Shape shape;
  bool measured = false;
};

// A list of this many numbers is a square picture if it can be one.
ModelInput listed_input(int count);

// A model that an importer puts together, layer by layer.
class Draft {
 public:
  explicit Draft(const ModelInput& input);

  Shape shape() const { return shape_; }  // of what the layers so far give
  bool is_never_negative() const;

  // A layer that does not fit, or passes a limit of Network's, is an Error.
  void add(FilledLayer filled);

  // Arithmetic that is no layer of ours. It ends up in the input's scaling, in a neighbouring
  // layer's weights or, failing those, as a batch norm.
  void transform(const Affine& affine);

  // Rounds the input to 0 or 1, which is possible only before any layer.
  void binarize();

  // With no output function given, a last sigmoid is one, and otherwise it is softmax.
  Model finish(std::optional<OutputFunction> output) &&;

 private:
  bool ends_linear() const { return !layers_.empty() && !layers_.back().biases.empty(); }
  void settle(FilledLayer* next);
  bool settle_in_input(const Affine& affine);

  ModelInput input_;
  Shape shape_;
  Model model_;
  std::vector<FilledLayer> layers_;
  std::size_t weights_ = 0;
  std::optional<Affine> pending_;
};

}  // namespace digitlab
