#pragma once

#include <string_view>

#include "viewer/widgets/rect.hpp"

namespace digitlab::viewer {

// The one map for signed values, from -1 to 1: blue, through near black at 0, to amber. Each half
// brightens steadily, and blue and amber stay apart in every common kind of colour blindness.
ImU32 signed_color(float value);

// The signed map as a bar between two labels, at the right end of `area`. Returns its width.
float draw_legend(Rect area, std::string_view negative, std::string_view positive);

}  // namespace digitlab::viewer
