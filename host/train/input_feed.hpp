#pragma once

#include "host/dataset/samples.hpp"
#include "host/model/model.hpp"
#include "host/plan/arena.hpp"

namespace digitlab {

inline InputScaling scaling_for(const Recipe& recipe, const Samples& samples) {
  return {samples.format() == Format::u8 ? InputScaling{}.scale : 1.0f, recipe.binarize};
}

// Throws unless the samples have the model's input shape.
void require_input_shape(const Network& network, const Samples& samples);

// Brings samples from the host into a network's input, a batch at a time and in their own order.
class InputFeed {
 public:
  // `gather` gives the shape, the largest batch, the augmentation, the scaling and the output.
  InputFeed(Arena& arena, const Gather& gather, Standardization standardization);

  // Copies `rows` samples to the device. `step` seeds their augmentation.
  void send(const Samples& samples, int first, int rows, std::int64_t step) const;

  // The operation that takes them from there.
  Gather gather(Format format, int rows) const;

 private:
  Backend* backend_;
  Gather gather_;
  Standardization standardization_;
};

}  // namespace digitlab
