#pragma once

#include "host/ink/ink_image.hpp"

namespace digitlab {

struct Contrast {
  InkImage image;      // the share of the paper's light that each pixel takes away, up to 255
  int pen_radius = 1;  // roughly, in pixels
};

// How far each pixel stands out from the paper around it, whatever the lighting, and whether the
// writing is dark on light or light on dark.
Contrast contrast_with_paper(const InkImage& brightness);

// The levels of a contrast image.
struct InkLevels {
  explicit InkLevels(const InkImage& contrast);

  int paper;  // a typical level of bare paper
  int grain;  // how far above that bare paper commonly strays
  int ink;    // how far above it the strongest strokes are
};

}  // namespace digitlab
