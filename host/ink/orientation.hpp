#pragma once

#include <string_view>

#include "host/ink/ink_image.hpp"

namespace digitlab {

// The image as the EXIF data of its JPEG, PNG or WebP file says to show it.
InkImage upright(InkImage image, std::string_view file);

// Rows become columns.
InkImage transposed(const InkImage& image);

}  // namespace digitlab
