#include "host/exchange/onnx/external_data.hpp"

#include <algorithm>

#include "host/dataset/bytes.hpp"
#include "host/support/error.hpp"
#include "host/support/words.hpp"

namespace digitlab::onnx {
namespace {

namespace fs = std::filesystem;

bool lies_in(const fs::path& file, const fs::path& folder) {
  return std::ranges::mismatch(folder, file).in1 == folder.end();
}

fs::path data_file(const fs::path& location, const fs::path& model_file) {
  const auto outside = [&] {
    return Error("its data, '{}', lies outside the model's folder", location.string());
  };
  if (location.is_absolute() || std::ranges::count(location, "..") > 0) throw outside();
  const fs::path folder = fs::canonical(fs::absolute(model_file).parent_path());
  std::error_code error;
  const fs::path file = fs::canonical(folder / location, error);
  if (error) {
    throw Error("its data belongs in '{}', beside the model: {}", location.string(),
                error.message());
  }
  // A download cache keeps the model and its data as links into one other folder.
  if (!lies_in(file, folder) && file.parent_path() != fs::canonical(model_file).parent_path()) {
    throw outside();
  }
  if (!fs::is_regular_file(file)) throw Error("its data, '{}', is not a file", location.string());
  return file;
}

std::size_t number_in(const Metadata& entries, const char* key, std::size_t if_absent) {
  if (!entries.contains(key)) return if_absent;
  if (const auto number = spelled_number<std::size_t>(entries.at(key))) return *number;
  throw Error("the {} of its data is '{:.60}'", key, entries.at(key));
}

}  // namespace

std::string read_external_data(const Metadata& entries, std::size_t size,
                               const fs::path& model_file) {
  if (!entries.contains("location")) throw Error("it does not say where its data is");
  const MappedFile file(data_file(entries.at("location"), model_file));
  const std::size_t offset = number_in(entries, "offset", 0);
  if (const std::size_t length = number_in(entries, "length", size); length != size) {
    throw Error("it has {} bytes of data, and its shape needs {}", length, size);
  }
  if (offset > file.bytes().size() || size > file.bytes().size() - offset) {
    throw Error("its data file, '{}', is cut off", entries.at("location"));
  }
  return {reinterpret_cast<const char*>(file.bytes().data()) + offset, size};
}

}  // namespace digitlab::onnx
