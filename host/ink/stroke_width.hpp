#pragma once

#include "host/ink/ink_image.hpp"

namespace digitlab {

// The width of the strokes within `box`, as a share of its longer side.
double stroke_width_share(const InkImage& image, const Box& box);

// The ink within `box`, redrawn on a small image with strokes as wide, for its size, as MNIST's.
InkImage with_mnist_stroke_width(const InkImage& image, const Box& box);

}  // namespace digitlab
