#pragma once

#include <array>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

// Finding the IDX files of a set, however they were named and unpacked.

namespace digitlab {

enum IdxRole : std::size_t { kTrainImages, kTrainLabels, kTestImages, kTestLabels, kIdxRoles };

struct IdxName {
  std::string prefix;  // what comes before the split, such as "emnist-letters"
  IdxRole role = kTrainImages;
};

// Understands "t10k-images-idx3-ubyte.gz", "train-labels.idx1-ubyte" and the like.
std::optional<IdxName> parse_idx_name(std::string name);

struct IdxSet {
  std::string prefix;
  std::array<std::filesystem::path, kIdxRoles> files;  // empty where there is none
};

// The sets in a folder or, failing that, the nearest ones below it.
std::vector<IdxSet> find_idx_sets(const std::filesystem::path& folder);

}  // namespace digitlab
