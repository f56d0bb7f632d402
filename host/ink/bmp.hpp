#pragma once

#include <string_view>

#include "host/ink/pix.hpp"

namespace digitlab {

// Leptonica reads plain BMP files only. This also reads the run-length coded ones that ImageMagick
// writes, and those with bit masks from GIMP and macOS. Returns null for a damaged file.
OwnedPix decode_bmp(std::string_view file);

}  // namespace digitlab
