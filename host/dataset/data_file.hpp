#pragma once

#include <algorithm>
#include <string_view>

#include "host/support/embedded.hpp"

namespace digitlab {

// The compiled-in copy of a file of data/, such as "data/digits.toml".
inline std::string_view data_file(std::string_view path) {
  return std::ranges::find(embedded_files(), path, &EmbeddedFile::path)->contents;
}

}  // namespace digitlab
