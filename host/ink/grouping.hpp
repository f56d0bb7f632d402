#pragma once

#include <vector>

#include "host/ink/pieces.hpp"

namespace digitlab {

// An image's writing by geometry alone: rows from top to bottom, each with its marks from left to
// right. Loose bars and the bits of a broken stroke have joined their digits; specks, underlines
// and frames are gone. A mark may still be half a digit, or several that touch.
std::vector<std::vector<Piece>> find_rows(const InkImage& image);

// All of those marks together, for an image that is known to hold one symbol.
InkImage whole_writing(const InkImage& image);

}  // namespace digitlab
