#pragma once

#include <filesystem>

#include "viewer/widgets/rect.hpp"

namespace digitlab::viewer {

// Saves a part of the frame that has been rendered, but not yet presented, as a PNG file.
void save_capture(Rect area, const std::filesystem::path& file);

}  // namespace digitlab::viewer
