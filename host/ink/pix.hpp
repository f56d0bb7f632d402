#pragma once

#include <memory>

#include "host/ink/ink_image.hpp"

struct Pix;

// What this folder takes from Leptonica.

namespace digitlab {

struct DestroyPix {
  void operator()(Pix* pix) const;
};
using OwnedPix = std::unique_ptr<Pix, DestroyPix>;

// Leptonica and libtiff report on stderr unless told not to; their failures become Errors instead.
void silence_decoders();

// Filters over a square that reaches `radius` pixels each way.
InkImage blurred(const InkImage& image, int radius);
InkImage dilated(const InkImage& image, int radius);

// Takes away whatever ink is too narrow to hold the square, and leaves the rest as it is.
InkImage opened(const InkImage& image, int radius);

}  // namespace digitlab
