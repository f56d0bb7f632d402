#include "host/ink/picture.hpp"

#include <algorithm>
#include <array>

#include <png.h>
#include <strings.h>

#include "host/ink/decode.hpp"
#include "host/ink/levels.hpp"
#include "host/ink/normalize.hpp"
#include "host/ink/paper.hpp"
#include "host/support/error.hpp"

namespace digitlab {
namespace {

// A smaller picture is enlarged to this, so that its grey levels become smooth outlines.
constexpr int kSmallestSide = 112;

}  // namespace

Picture read_picture(const std::filesystem::path& path, PictureContent content) {
  Picture picture = decode_picture(path);
  InkImage& image = picture.ink;
  if (content == PictureContent::anything) {
    if (Levels::of_border(image).quantile(0.1) > 160) image = inverted(image);
    return picture;
  }
  if (is_normalized(image)) return picture;
  if (is_normalized(inverted(image))) return {inverted(image)};

  const int enlargement = std::min(4, kSmallestSide / image.box().longer_side() + 1);
  if (enlargement > 1) image = scaled(image, enlargement);
  return {lifted_ink(image), picture.pixel_size / enlargement};
}

bool is_picture_file(const std::filesystem::path& path) {
  constexpr std::array kExtensions{".png",  ".jpg", ".jpeg", ".jfif", ".bmp", ".tif", ".tiff",
                                   ".webp", ".gif", ".pbm",  ".pgm",  ".ppm", ".pnm"};
  return std::ranges::any_of(kExtensions, [&](const char* extension) {
    return strcasecmp(path.extension().c_str(), extension) == 0;
  });
}

std::string encode_png(const InkImage& image) {
  png_image png{.version = PNG_IMAGE_VERSION,
                .width = static_cast<png_uint_32>(image.width),
                .height = static_cast<png_uint_32>(image.height),
                .format = PNG_FORMAT_GRAY};
  png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(png);
  std::string file(size, '\0');
  if (!png_image_write_to_memory(&png, file.data(), &size, 0, image.pixels.data(), 0, nullptr)) {
    throw Error("cannot make a PNG picture: {}", png.message);
  }
  file.resize(size);
  return file;
}

}  // namespace digitlab
