#include "tests/reference/network.hpp"

#include "tests/reference/checks/finite_differences.hpp"
#include "tests/reference/loss.hpp"

namespace digitlab::reference {
namespace {

TEST(FiniteDifferences, ANetworkOfEveryLayer) {
  const Network network(
      {8, 9, 2},
      parse_layers("dropout 0.2, conv 3 2 same, relu, batchnorm, maxpool 2, conv 4 3 same, gelu, "
                   "avgpool 2, dense 5, batchnorm, tanh, dropout 0.3, dense 3"),
      {});
  const std::vector<std::int32_t> labels = {0, 2, kNoClass, 1};
  Values inputs = random_values(labels.size() * network.input().size(), 1);
  Values trainable = random_values(network.trainable_end(), 2, 0.7);
  const auto values = [&] {
    Values all = trainable;
    all.resize(network.value_count(), 0.5);
    return all;
  };
  for (const PassSettings& settings :
       {PassSettings{true, 5, 6}, {.masks = {{10, random_values(labels.size() * 5, 3)}}}}) {
    const auto scored = [&] {
      return score({}, forward(network, values(), inputs, settings).levels.back(), labels);
    };
    const ForwardPass pass = forward(network, values(), inputs, settings);
    const BackwardPass gradients =
        backward(network, values(), pass, scored().logit_gradient, settings);
    const auto loss = [&] { return scored().loss; };
    EXPECT_TRUE(is_gradient(gradients.levels.front(), inputs, loss));
    EXPECT_TRUE(is_gradient(part(gradients.values, {0, network.trainable_end()}), trainable, loss));
  }
}

}  // namespace
}  // namespace digitlab::reference
