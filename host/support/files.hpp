#pragma once

#include <cstddef>
#include <filesystem>
#include <string>
#include <string_view>

namespace digitlab {

// The whole of a file. One of more than `limit` bytes is refused unread.
std::string read_file(const std::filesystem::path& path, std::size_t limit);

enum class IfPresent { replace, keep };

// Writes all or nothing: whatever happens, `path` holds its old contents or the new. It makes the
// folders on the way. Returns false if it kept a file that was there.
bool write_file(const std::filesystem::path& path, std::string_view contents,
                IfPresent if_present = IfPresent::replace);

// Throws the error that write_file(path) would, so that it comes before the work and not after.
void require_writable(const std::filesystem::path& path);

}  // namespace digitlab
