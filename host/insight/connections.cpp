#include "host/insight/connections.hpp"

#include "host/insight/blocks.hpp"
#include "host/insight/ranking.hpp"

namespace digitlab {
namespace {

constexpr int kIntoOutput = 256;       // most of their sources are dark for any one sample
constexpr std::size_t kFollowed = 56;  // neurons of a layer whose own connections are traced

int wanted_into_hidden(int layer, std::size_t inputs) {
  constexpr int kFromInput = 3;  // more would hide the digit
  return layer == 0 ? kFromInput : std::clamp(static_cast<int>(inputs / 40), 6, 32);
}

}  // namespace

std::vector<Connection> strongest_connections(const Model& model, int output) {
  const Network& network = model.network;
  std::vector<Connection> connections;
  std::vector<int> targets{output};

  for (int layer = source_layer(network, static_cast<int>(network.layers().size()));
       layer >= 0 && is_fully_connected(network.layers()[layer]);
       layer = source_layer(network, layer)) {
    const PlacedLayer& placed = network.layers()[layer];
    const std::size_t inputs = placed.window.input.size();
    const int wanted = connections.empty() ? kIntoOutput : wanted_into_hidden(layer, inputs);
    std::vector<int> sources;
    for (const int target : targets) {
      const auto row = placed.weights.of(std::span(model.values)).subspan(target * inputs, inputs);
      const std::vector<int> strongest = largest_magnitudes(row, wanted);
      for (const int source : strongest) {
        if (row[source] == 0.0f) break;
        connections.push_back(
            {{layer, source}, {layer + 1, target}, row[source] / std::abs(row[strongest[0]])});
        if (sources.size() < kFollowed && std::ranges::find(sources, source) == sources.end()) {
          sources.push_back(source);
        }
      }
    }
    targets = std::move(sources);
  }
  return connections;
}

}  // namespace digitlab
