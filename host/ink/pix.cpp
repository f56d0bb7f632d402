#include "host/ink/pix.hpp"

#include <cstring>
#include <mutex>
#include <new>

#include <leptonica/allheaders.h>
#include <tiffio.h>

namespace digitlab {
namespace {

OwnedPix checked(Pix* pix) {
  if (!pix) throw std::bad_alloc();
  return OwnedPix(pix);
}

// Leptonica packs pixels into words from the high end, hence the byte swaps.
template <class Filter>
InkImage filtered(const InkImage& image, Filter filter) {
  silence_decoders();
  const auto row = [](const OwnedPix& pix, int y) {
    return pixGetData(pix.get()) + y * pixGetWpl(pix.get());
  };
  const OwnedPix input = checked(pixCreate(image.width, image.height, 8));
  for (int y = 0; y < image.height; ++y) std::memcpy(row(input, y), &image.at(0, y), image.width);
  pixEndianByteSwap(input.get());

  const OwnedPix output = checked(filter(input.get()));
  pixEndianByteSwap(output.get());
  InkImage result(image.width, image.height);
  for (int y = 0; y < image.height; ++y) std::memcpy(&result.at(0, y), row(output, y), image.width);
  return result;
}

}  // namespace

void DestroyPix::operator()(Pix* pix) const { pixDestroy(&pix); }

void silence_decoders() {
  static std::once_flag once;
  std::call_once(once, [] {
    setMsgSeverity(L_SEVERITY_NONE);
    TIFFSetErrorHandler(nullptr);
    TIFFSetWarningHandler(nullptr);
  });
}

InkImage blurred(const InkImage& image, int radius) {
  return filtered(image, [radius](Pix* pix) { return pixBlockconv(pix, radius, radius); });
}

InkImage dilated(const InkImage& image, int radius) {
  const int size = 2 * radius + 1;
  return filtered(image, [size](Pix* pix) { return pixDilateGray(pix, size, size); });
}

InkImage opened(const InkImage& image, int radius) {
  const int size = 2 * radius + 1;
  return filtered(image, [size](Pix* pix) { return pixOpenGray(pix, size, size); });
}

}  // namespace digitlab
