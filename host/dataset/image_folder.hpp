#pragma once

#include <filesystem>

#include "host/dataset/dataset.hpp"

namespace digitlab {

// A folder with a subfolder of pictures for each class, or with two such folders called train and
// test. Unless `expected` settles it, a look at the pictures decides whether they are handwriting.
Dataset read_image_folder(const std::filesystem::path& folder, const LoadOptions& options,
                          Reporter& reporter);

}  // namespace digitlab
