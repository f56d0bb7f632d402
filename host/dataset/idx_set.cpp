#include "host/dataset/idx_set.hpp"

#include <algorithm>
#include <cctype>
#include <map>

namespace digitlab {
namespace {

namespace fs = std::filesystem;

constexpr int kDeepestSearch = 2;  // reaches torchvision's data/MNIST/raw

// A folder that cannot be listed counts as empty.
std::vector<fs::directory_entry> visible_entries(const fs::path& folder) {
  std::vector<fs::directory_entry> entries;
  std::error_code ignored;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, ignored)) {
    if (!entry.path().filename().string().starts_with('.')) entries.push_back(entry);
  }
  std::ranges::sort(entries);
  return entries;
}

// Adds a folder's sets to `sets`, and its subfolders to `below`.
void search(const fs::path& folder, std::vector<IdxSet>& sets, std::vector<fs::path>& below) {
  std::map<std::string, IdxSet> by_prefix;
  std::error_code ignored;
  const auto consider = [&](const fs::directory_entry& entry) {
    const std::optional<IdxName> name = parse_idx_name(entry.path().filename());
    if (!name || !entry.is_regular_file(ignored)) return;
    IdxSet& set = by_prefix[name->prefix];
    set.prefix = name->prefix;
    // In sorted order a raw file, which loads faster, comes before its gzipped twin.
    if (set.files[name->role].empty()) set.files[name->role] = entry.path();
  };
  for (const fs::directory_entry& entry : visible_entries(folder)) {
    if (!entry.is_directory(ignored)) {
      consider(entry);
    } else if (parse_idx_name(entry.path().filename())) {  // Kaggle wraps each file in a folder
      std::ranges::for_each(visible_entries(entry.path()), consider);
    } else {
      below.push_back(entry.path());
    }
  }
  for (auto& [prefix, set] : by_prefix) sets.push_back(std::move(set));
}

}  // namespace

std::optional<IdxName> parse_idx_name(std::string name) {
  for (char& c : name) {
    c = c == '.' || c == '_' ? '-' : static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  }
  const std::size_t labels = name.find("labels-idx");
  const std::size_t kind = std::min(labels, name.find("images-idx"));
  if (kind == std::string::npos) return std::nullopt;
  for (const char* other : {"-zip", "-part", "-crdownload", "identifier"}) {
    if (name.ends_with(other)) return std::nullopt;  // a browser's leftovers
  }

  name.resize(kind);
  const bool test = name.ends_with("t10k-") || name.ends_with("test-");
  if (test) name.resize(name.size() - 5);
  if (name.ends_with("train-")) name.resize(name.size() - 6);
  if (name.ends_with('-')) name.pop_back();
  if (kind == labels) return IdxName{name, test ? kTestLabels : kTrainLabels};
  return IdxName{name, test ? kTestImages : kTrainImages};
}

std::vector<IdxSet> find_idx_sets(const fs::path& folder) {
  std::vector<IdxSet> sets;
  std::vector<fs::path> level{folder};
  for (int depth = 0; depth <= kDeepestSearch && sets.empty(); ++depth) {
    std::vector<fs::path> below;
    for (const fs::path& each : level) search(each, sets, below);
    level = std::move(below);
  }
  return sets;
}

}  // namespace digitlab
