#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace digitlab {

// A file as its publisher serves it.
struct PublishedFile {
  std::string name;  // without ".gz", unless it is an archive
  std::uint64_t download_bytes = 0;
  std::string sha256;  // of the unpacked contents, where known
  std::string md5;     // otherwise: of the download
};

// A published set, as data/catalogue.toml describes it.
struct CatalogueEntry {
  std::string name;
  std::string description;
  std::vector<std::string> classes;
  bool handwriting = false;
  std::vector<std::string> mirrors;      // base addresses
  std::vector<PublishedFile> files;      // training images and labels, test images and labels
  std::optional<PublishedFile> archive;  // the zip file that holds them, if they come in one
};

const std::vector<CatalogueEntry>& catalogue();
const CatalogueEntry* find_in_catalogue(std::string_view name);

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
