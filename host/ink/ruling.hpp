#pragma once

#include "host/ink/ink_image.hpp"

namespace digitlab {

// Rubs the lines of ruled or squared paper out of a contrast image, sparing the strokes that cross
// them. The lines may bend, and lean by up to 14 degrees. Returns their contrast, or 0 if it found
// none.
int remove_ruling(InkImage& contrast);

}  // namespace digitlab
