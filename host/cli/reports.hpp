#pragma once

#include <optional>
#include <string>

#include <nlohmann/json_fwd.hpp>

#include "host/cli/framework/terminal.hpp"
#include "host/dataset/selection.hpp"
#include "host/runtime/devices.hpp"
#include "host/train/evaluation.hpp"

// Pieces of output that several commands share.

namespace digitlab::cli {

// "99.31%  9,931 of 10,000 in mnist's test split"
std::string score_line(const Score& score, const std::string& set, TestPart part);
nlohmann::ordered_json score_json(const Score& score, const std::string& set, TestPart part);

nlohmann::ordered_json or_null(std::optional<double> value);

// Adds device, device_name, precision, and threads and why_not_cuda where they apply.
void add_device(nlohmann::ordered_json& object, const OpenedDevice& device, Format format);

// Adds pixel_scale, for a model from another program.
void add_pixel_scale(nlohmann::ordered_json& object, const Model& model);

std::string data_line(const TrainingData& data);

// One line, if synthetic digits stand in for MNIST. It opens and closes a command's output.
void announce_fallback(const TrainingData& data, Terminal& terminal);

}  // namespace digitlab::cli
