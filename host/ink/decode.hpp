#pragma once

#include <filesystem>

#include "host/ink/picture.hpp"

namespace digitlab {

// A picture file as brightness, 0 for black to 255 for white: upright, with transparency filled in,
// and reduced to a megapixel if it is larger.
Picture decode_picture(const std::filesystem::path& path);

}  // namespace digitlab
