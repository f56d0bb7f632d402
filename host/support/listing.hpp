#pragma once

#include <filesystem>
#include <vector>

// Both leave out hidden entries, and sort as people count: "9.png" comes before "10.png".

namespace digitlab {

std::vector<std::filesystem::path> entries_of(const std::filesystem::path& folder);

// The files in a folder and in all its subfolders. Links are followed, but not round in a circle.
std::vector<std::filesystem::path> files_under(const std::filesystem::path& folder);

}  // namespace digitlab
