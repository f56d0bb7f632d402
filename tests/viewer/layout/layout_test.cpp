#include "viewer/network/layout.hpp"

#include <gtest/gtest.h>

namespace digitlab::viewer {
namespace {

struct Case {
  Shape input;
  const char* layers;
  int classes;
};

constexpr Case kCases[] = {
    {{28, 28, 1}, "dense 128, relu, dense 64, relu", 10},
    {{1, 1, 784}, "dense 4096, relu", 10},
    {{1, 1, 2}, "dense 8, tanh", 3},
    {{32, 20, 3}, "conv 16 3, relu, maxpool 2, dense 32", 62},
    {{28, 28, 1},
     "conv 32 3, relu, batchnorm, conv 32 3, relu, batchnorm, conv 32 5 stride 2 same, relu, "
     "batchnorm, dropout 0.4, conv 64 3, relu, batchnorm, conv 64 3, relu, batchnorm, "
     "conv 64 5 stride 2 same, relu, batchnorm, dropout 0.4, dense 128, relu, batchnorm",
     10},
};

template <class Check>
void for_each_layout(Check check) {
  for (const auto& [input, layers, classes] : kCases) {
    const Network network = Network::classifier(input, parse_layers(layers), classes, {});
    for (const bool every_layer : {false, true}) {
      for (const ImVec2 size : {ImVec2(500, 220), ImVec2(800, 330), ImVec2(2600, 1500)}) {
        SCOPED_TRACE(testing::Message() << layers << " in " << size.x << ", " << every_layer);
        check(lay_out(blocks_of(network, every_layer), size, 1.0f, every_layer));
      }
    }
  }
}

TEST(Layout, FitsEveryBlockFromLeftToRight) {
  for_each_layout([](const Layout& layout) {
    float taken = 0.0f;
    for (const TileGrid& grid : layout.grids) {
      const Rect bounds = grid.bounds();
      EXPECT_GT(grid.tile.x, 0.0f);
      EXPECT_GT(bounds.min.x, taken);
      EXPECT_GE(bounds.min.y, 0.0f);
      EXPECT_LE(bounds.max.y, layout.size.y);
      taken = bounds.max.x;
    }
    EXPECT_LE(taken, layout.size.x);
  });
}

TEST(Layout, FindsEachNeuronWhereItIsDrawn) {
  for_each_layout([](const Layout& layout) {
    for (const TileGrid& grid : layout.grids) {
      const int count = grid.block.shape.size();
      for (int index = count - 1; index >= 0; index -= 1 + count / 50) {
        ASSERT_EQ(layout.neuron_at(grid.neuron_area(index).center()),
                  (Neuron{grid.block.level, index}));
      }
    }
    EXPECT_FALSE(layout.neuron_at({-20, -20}));
  });
}

}  // namespace
}  // namespace digitlab::viewer
