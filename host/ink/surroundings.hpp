#pragma once

#include <vector>

#include "host/ink/pieces.hpp"

namespace digitlab {

bool touches_border(const Box& box, const InkImage& image);

// Those of a picture's pieces that are the edge of the sheet, the desk beyond it or a window's
// frame. They keep to the border, where a digit that is cropped tightly only touches it.
Piece surroundings(const std::vector<Piece>& pieces, const InkImage& image);

}  // namespace digitlab
