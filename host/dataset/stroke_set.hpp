#pragma once

#include <filesystem>

#include "host/dataset/dataset.hpp"

namespace digitlab {

// A .jsonl file of labelled drawings, each drawn as MNIST's digits are.
Dataset read_stroke_set(const std::filesystem::path& path,
                        const std::optional<ExpectedSamples>& expected);

}  // namespace digitlab
