#pragma once

#include <optional>

#include "host/exchange/onnx/operands.hpp"

// Exporters compute shapes, paddings and transposed weights in the graph. That is done here, once.

namespace digitlab::onnx {

// The output of a node whose inputs are all constants, unless its operator is unknown.
std::optional<Array> fold(const Operands& operands);

// The output of a Shape node.
Array shape_of(const Node& node, const Dims& dims);

// Whether a Cast node gives floating-point numbers.
bool casts_to_float(const Node& node);

}  // namespace digitlab::onnx
