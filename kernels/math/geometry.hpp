#pragma once

#include "kernels/math/portable.hpp"

namespace digitlab {

// One sample, stored height by width by channels. A plain list of features is 1 x 1 x features.
struct Shape {
  int height = 1;
  int width = 1;
  int channels = 1;

  DIGITLAB_FORMULA constexpr int pixels() const { return height * width; }
  DIGITLAB_FORMULA constexpr int size() const { return height * width * channels; }
  bool operator==(const Shape&) const = default;
};

// A square window sliding over `input`. Output pixel (y, x) sees the rows from
// y * stride - padding and the columns from x * stride - padding. Outside the input lie zeros.
struct Window {
  Shape input;
  Shape output;
  int size = 1;
  int stride = 1;
  int padding = 0;

  // The inputs under the window, which is also the length of one filter.
  DIGITLAB_FORMULA constexpr int taps() const { return size * size * input.channels; }
};

}  // namespace digitlab
