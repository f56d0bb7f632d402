#pragma once

#include <vector>

#include "host/ink/pieces.hpp"

namespace digitlab {

// A straight line down through a mark, where two digits may meet.
struct Cut {
  double x = 0.0;      // halfway down the mark
  double slant = 0.0;  // pixels to the right for each pixel up
  int strokes = 0;     // that it severs
  int ink = 0;         // pixels that it passes through
};

// A few cuts through little ink, from left to right. The first and last pass beside the mark.
std::vector<Cut> likely_cuts(const Piece& mark);

Piece between(const Piece& mark, const Cut& left, const Cut& right);

}  // namespace digitlab
