#pragma once

#include <string_view>

#include "host/ink/ink_image.hpp"

namespace digitlab {

// The EXIF orientation, 1 to 8, in the contents of a JPEG, PNG or WebP file; 1 if there is none.
int orientation_of(std::string_view file);

InkImage upright(InkImage image, int orientation);

// Rows become columns.
InkImage transposed(const InkImage& image);

}  // namespace digitlab
