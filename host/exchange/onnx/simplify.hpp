#pragma once

#include "host/exchange/onnx/graph.hpp"

namespace digitlab::onnx {

// What a graph computes for each class, before it picks the best.
struct Scores {
  std::string name;
  std::vector<std::string> classes;  // empty unless the graph names them
};

// Of several outputs, it takes the one that is computed last.
Scores find_scores(const Graph& graph);

// Drops the nodes that `output` does not depend on.
void keep_only(const std::string& output, Graph& graph);

// Before operator set 20, GELU is spelled x * (1 + erf(x / sqrt 2)) / 2. This makes it one node.
void fuse_gelu(Graph& graph);

}  // namespace digitlab::onnx
