#pragma once

#include "host/ink/ink_image.hpp"

namespace digitlab {

// The writing of a photograph, scan or drawing, as full ink on bare paper: without the lighting,
// the paper's grain and ruling, smudges, or the picture's own frame.
InkImage lifted_ink(const InkImage& brightness);

}  // namespace digitlab
