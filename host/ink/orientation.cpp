#include "host/ink/orientation.hpp"

#include <algorithm>
#include <memory>
#include <string>

#include <libexif/exif-data.h>

#include "host/ink/file_fields.hpp"

namespace digitlab {
namespace {

using namespace std::string_view_literals;

constexpr std::string_view kExifMark = "Exif\0\0"sv;
constexpr std::size_t kLongestExif = 0xFFFE;

// EXIF's code, 1 to 8. `data` is a JPEG file, or a block that starts with kExifMark.
int orientation_code(std::string_view data) {
  const std::unique_ptr<ExifData, decltype(&exif_data_unref)> exif(
      exif_data_new_from_data(bytes_of(data), data.size()), exif_data_unref);
  if (!exif) return 1;
  const ExifEntry* entry = exif_content_get_entry(exif->ifd[EXIF_IFD_0], EXIF_TAG_ORIENTATION);
  if (!entry || entry->format != EXIF_FORMAT_SHORT || entry->size < 2) return 1;
  const int code = exif_get_short(entry->data, exif_data_get_byte_order(exif.get()));
  return code >= 1 && code <= 8 ? code : 1;
}

// PNG and WebP keep the block in a chunk, `offset` bytes after the start of the chunk's name.
int orientation_in_chunk(std::string_view file, std::string_view name, std::size_t offset) {
  const std::size_t start = file.find(name);
  if (start == std::string_view::npos || start + offset > file.size()) return 1;
  std::string block(file.substr(start + offset, kLongestExif));
  if (!block.starts_with(kExifMark)) block.insert(0, kExifMark);
  return orientation_code(block);
}

void mirror(InkImage& image) {
  for (int y = 0; y < image.height; ++y) {
    std::ranges::reverse(std::span(&image.at(0, y), image.width));
  }
}

}  // namespace

int orientation_of(std::string_view file) {
  if (file.starts_with("\xFF\xD8")) return orientation_code(file);
  if (file.starts_with("\x89PNG")) return orientation_in_chunk(file, "eXIf", 4);
  if (file.starts_with("RIFF")) return orientation_in_chunk(file, "EXIF", 8);
  return 1;
}

// Codes 1 to 4 are: as stored, mirrored, half a turn, and both. 5 to 8 transpose first.
InkImage upright(InkImage image, int orientation) {
  const int steps = orientation - 1;
  if (steps & 4) image = transposed(image);
  if (steps & 2) std::ranges::reverse(image.pixels);
  if (steps & 1) mirror(image);
  return image;
}

InkImage transposed(const InkImage& image) {
  InkImage result(image.height, image.width);
  for (int y = 0; y < image.height; ++y) {
    for (int x = 0; x < image.width; ++x) result.at(y, x) = image.at(x, y);
  }
  return result;
}

}  // namespace digitlab
