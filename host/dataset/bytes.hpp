#pragma once

#include <cstdint>
#include <cstdio>
#include <filesystem>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "host/dataset/limits.hpp"

namespace digitlab {

using ByteSpan = std::span<const std::uint8_t>;

// A file's contents, read in by the system as they are touched.
class MappedFile {
 public:
  explicit MappedFile(const std::filesystem::path& path);
  explicit MappedFile(std::FILE* file);
  MappedFile(const MappedFile&) = delete;
  MappedFile& operator=(const MappedFile&) = delete;
  ~MappedFile();

  ByteSpan bytes() const { return bytes_; }

 private:
  ByteSpan bytes_;
};

// What gzipped bytes hold, or a copy of any others. `name` is for messages.
std::vector<std::uint8_t> unpacked(ByteSpan bytes, std::string_view name,
                                   std::size_t limit = kMostValues);

// In lower-case hexadecimal.
std::string sha256(ByteSpan bytes);

}  // namespace digitlab
