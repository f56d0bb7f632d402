#pragma once

#include <map>
#include <string>

#include "host/model/model.hpp"

namespace digitlab {

// Every model of ours has this key.
inline constexpr const char* kFormatKey = "digitlab_format";

using Metadata = std::map<std::string, std::string>;

// Everything about a model but its values and its training state's buffers, as text and back.
Metadata describe_model(const Model& model);
Model described_model(const Metadata& metadata);

}  // namespace digitlab
