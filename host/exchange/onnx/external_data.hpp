#pragma once

#include <filesystem>
#include <string>

#include "host/model/model_metadata.hpp"

namespace digitlab::onnx {

// The `size` bytes that a tensor's location, offset and length stand for. A location that leads out
// of the model's folder, also through a link, is an Error.
std::string read_external_data(const Metadata& entries, std::size_t size,
                               const std::filesystem::path& model_file);

}  // namespace digitlab::onnx
