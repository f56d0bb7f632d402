#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "host/dataset/idx_set.hpp"

namespace digitlab {

inline constexpr std::string_view kMnist = "mnist";
inline constexpr std::string_view kSynthetic = "synthetic";
inline constexpr std::string_view kScribbles = "scribbles";
inline constexpr std::string_view kSpiral = "spiral";

struct PublishedFile {
  std::string name;  // served with ".gz" added, unless it is an archive
  std::uint64_t download_bytes = 0;
  std::string sha256;           // of the unpacked contents, where known
  std::string download_sha256;  // otherwise: of the file as served
};

// A published set, as data/catalogue.toml describes it.
struct CatalogueEntry {
  std::string name;
  std::string description;
  bool handwriting = false;
  int class_count = 0;
  std::vector<std::string> classes;      // empty where the files tell
  std::vector<std::string> mirrors;      // base addresses
  std::string mirror_folder;             // its place under DIGITLAB_MIRROR
  std::vector<PublishedFile> files;      // in the order of IdxSet::files
  std::optional<PublishedFile> archive;  // the zip file that holds them, if they come in one
};

const std::vector<CatalogueEntry>& catalogue();
const CatalogueEntry* find_in_catalogue(std::string_view name);

// Those of a set's files that are in its folder under data_folder().
IdxSet files_present(const CatalogueEntry& entry);

// The names that stand for a set. Any other source is a path.
std::vector<std::string> dataset_names();
bool is_dataset_name(std::string_view source);

struct DatasetStatus {
  std::string name;
  std::string description;
  std::filesystem::path folder;  // empty for a set that the program generates
  bool present = false;
  std::uint64_t download_bytes = 0;  // still to be fetched
};

// Every set that has a name. It looks only at file names, and never uses the network.
std::vector<DatasetStatus> list_datasets();

}  // namespace digitlab
