#pragma once

#include <filesystem>
#include <optional>

#include "host/dataset/dataset.hpp"

namespace digitlab {

// A table with one sample a row. Fills in the training samples, the classes and the columns.
Dataset read_csv(const std::filesystem::path& path, const std::optional<ExpectedSamples>& expected,
                 Reporter& reporter);

}  // namespace digitlab
