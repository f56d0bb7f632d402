#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "host/exchange/onnx/graph.hpp"
#include "host/model/model.hpp"

// ONNX in two steps: between bytes and a graph, and between a graph and a model.

namespace digitlab::onnx {

// The output of our exports that comes before the temperature and the output function.
inline constexpr const char* kLogitsName = "logits";

// External data is looked for beside `file`, and nowhere else.
Graph decode_graph(std::string_view bytes, const std::filesystem::path& file);
std::string encode_graph(const Graph& graph);

// A node that our layers cannot express is an Error that names it.
Model import_model(Graph graph);
Graph export_model(const Model& model);

}  // namespace digitlab::onnx
