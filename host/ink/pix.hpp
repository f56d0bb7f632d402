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

// Leptonica reports on stderr unless told not to; its failures become Errors here instead.
void silence_leptonica();

// Filters over a square that reaches `radius` pixels each way.
InkImage blurred(const InkImage& image, int radius);
InkImage dilated(const InkImage& image, int radius);

// Takes away whatever ink is too narrow to hold the square, and leaves the rest as it is.
InkImage opened(const InkImage& image, int radius);

}  // namespace digitlab
