#pragma once

#include <filesystem>
#include <string>

#include "host/ink/ink_image.hpp"

namespace digitlab {

enum class PictureContent {
  handwriting,  // the writing is lifted off its paper, shadows and ruled lines
  anything,     // every grey level is kept, as a model of clothes needs
};

struct Picture {
  InkImage ink;             // upright, and reduced if the file is large
  double pixel_size = 1.0;  // of a pixel of `ink`, in the file's pixels
};

// Reads PNG, JPEG, BMP, TIFF, WebP, GIF or PNM, of up to 100 megapixels.
Picture read_picture(const std::filesystem::path& path,
                     PictureContent content = PictureContent::handwriting);

// Whether the name has the extension of one of those formats, in any letter case.
bool is_picture_file(const std::filesystem::path& path);

// The contents of a grey PNG file, with light ink on black like MNIST.
std::string encode_png(const InkImage& image);

}  // namespace digitlab
