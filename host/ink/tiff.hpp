#pragma once

#include <filesystem>

#include "host/ink/pix.hpp"

namespace digitlab {

struct StoredPicture {
  OwnedPix pix;         // null if the file is damaged
  int orientation = 1;  // EXIF's code
};

// The first page, through libtiff: Leptonica refuses tiles, and takes a file that is cut short.
StoredPicture decode_tiff(const std::filesystem::path& path);

}  // namespace digitlab
