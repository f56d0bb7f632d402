#pragma once

#include <cstdlib>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <libdeflate.h>

#include "host/dataset/dataset.hpp"
#include "host/support/error.hpp"
#include "host/support/files.hpp"
#include "tests/support/scratch_folder.hpp"

namespace digitlab::test {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

inline std::string gzipped(const std::string& contents) {
  libdeflate_compressor* compressor = libdeflate_alloc_compressor(1);
  std::string packed(libdeflate_gzip_compress_bound(compressor, contents.size()), '\0');
  packed.resize(libdeflate_gzip_compress(compressor, contents.data(), contents.size(),
                                         packed.data(), packed.size()));
  libdeflate_free_compressor(compressor);
  return packed;
}

inline std::string idx(const std::vector<std::uint32_t>& sizes,
                       const std::vector<std::uint8_t>& data, char type = 0x08) {
  std::string file{0, 0, type, static_cast<char>(sizes.size())};
  for (const std::uint32_t size : sizes) {
    for (const int shift : {24, 16, 8, 0}) file += static_cast<char>(size >> shift);
  }
  return file.append(data.begin(), data.end());
}

// The message of the error that `work` throws.
template <class Failure = Error, class Work>
std::string failure_of(const Work& work) {
  try {
    work();
  } catch (const Failure& error) {
    return error.what();
  }
  return "no error";
}

struct RecordingReporter : Reporter {
  void note(std::string_view line) override { notes += line; }
  void progress(std::string_view /*task*/, double fraction, std::string_view /*detail*/) override {
    fractions.push_back(fraction);
  }
  bool stop_requested() override { return stops_at_progress && !fractions.empty(); }

  std::string notes;
  std::vector<double> fractions;
  bool stops_at_progress = false;
};

// Gives each test an empty data folder, and a mirror that is an empty folder.
class DataTest : public testing::Test {
 protected:
  DataTest() {
    set_variable("DIGITLAB_DATA", folder / "data");
    set_variable("DIGITLAB_MIRROR", "file://" + (folder / "mirror").string());
  }
  ~DataTest() override {
    for (const auto& [name, value] : earlier) setenv(name.c_str(), value.c_str(), 1);
  }

  void set_variable(const char* name, const std::string& value) {
    const char* before = std::getenv(name);
    earlier.emplace(name, before ? before : "");
    setenv(name, value.c_str(), 1);
  }

  std::string write(const std::string& name, const std::string& contents) {
    write_file(folder / name, contents);
    return folder / name;
  }

  Dataset load(const std::string& source, const LoadOptions& options = {}) {
    return load_dataset(source, reporter, options);
  }

  std::string refusal(const std::string& source, const LoadOptions& options = {}) {
    return failure_of([&] { load(source, options); });
  }

  ScratchFolder folder;
  RecordingReporter reporter;
  std::map<std::string, std::string> earlier;  // the variables' values before the test
};

}  // namespace digitlab::test
