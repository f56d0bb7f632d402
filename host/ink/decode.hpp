#pragma once

#include <string_view>

#include "host/ink/picture.hpp"

namespace digitlab {

// A picture file's contents as brightness, 0 for black to 255 for white: upright, with
// transparency filled in, and reduced to about a megapixel and a half if it is larger. Its Errors
// give the cause only.
Picture decode_picture(std::string_view file);

}  // namespace digitlab
