#include "host/support/listing.hpp"

#include <algorithm>
#include <cstring>
#include <set>

#include "host/support/error.hpp"

namespace digitlab {

namespace fs = std::filesystem;

std::vector<fs::path> entries_of(const fs::path& folder) {
  std::error_code error;
  std::vector<fs::path> entries;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, error)) {
    if (!entry.path().filename().native().starts_with('.')) entries.push_back(entry.path());
  }
  if (error) throw Error("cannot read {}: {}", folder.string(), error.message());
  std::ranges::sort(entries, [](const fs::path& first, const fs::path& second) {
    return strverscmp(first.c_str(), second.c_str()) < 0;
  });
  return entries;
}

std::vector<fs::path> files_under(const fs::path& folder) {
  std::vector<fs::path> files;
  std::set<fs::path> visited;
  for (std::vector<fs::path> waiting{folder}; !waiting.empty();) {
    const fs::path path = std::move(waiting.back());
    waiting.pop_back();
    std::error_code error;
    if (!fs::is_directory(path, error)) {
      files.push_back(path);
    } else if (visited.insert(fs::canonical(path)).second) {
      const std::vector<fs::path> entries = entries_of(path);
      waiting.insert(waiting.end(), entries.rbegin(), entries.rend());
    }
  }
  return files;
}

}  // namespace digitlab
