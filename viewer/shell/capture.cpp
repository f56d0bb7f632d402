#include "viewer/shell/capture.hpp"

#include <string>
#include <vector>

#include <png.h>

#include "host/support/error.hpp"
#include "host/support/files.hpp"
#include "viewer/gl/objects.hpp"

namespace digitlab::viewer {

void save_capture(Rect area, const std::filesystem::path& file) {
  const gl::Region region = gl::region_of(area);
  const std::vector<std::uint8_t> pixels = gl::read_pixels(region);

  png_image image{.version = PNG_IMAGE_VERSION,
                  .width = static_cast<png_uint_32>(region.width),
                  .height = static_cast<png_uint_32>(region.height),
                  .format = PNG_FORMAT_RGB};
  std::string bytes(PNG_IMAGE_PNG_SIZE_MAX(image), '\0');
  png_alloc_size_t size = bytes.size();
  const int bottom_row_first = -3 * region.width;
  if (!png_image_write_to_memory(&image, bytes.data(), &size, 0, pixels.data(), bottom_row_first,
                                 nullptr)) {
    throw Error("cannot make {}: {}", file.string(), image.message);
  }
  bytes.resize(size);
  write_file(file, bytes);
}

}  // namespace digitlab::viewer
