#pragma once

#include <string>
#include <string_view>

#include "host/model/model.hpp"

// Dense networks as JSON. docs/exchange.md has the forms.

namespace digitlab {

inline constexpr std::size_t kJsonLimit = std::size_t{128} << 20;

Model decode_json_model(std::string_view text);

// A network with a convolution or pooling is an Error.
std::string encode_json_model(const Model& model);

}  // namespace digitlab
