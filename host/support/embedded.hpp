#pragma once

#include <span>
#include <string_view>

namespace digitlab {

struct EmbeddedFile {
  std::string_view path;  // as in the source tree, such as "models/mlp.toml"
  std::string_view contents;
};

// The TOML files of models/ and data/, which the build compiles in, sorted by path.
std::span<const EmbeddedFile> embedded_files();

}  // namespace digitlab
