// The reference is trusted because its forward passes give values that can be worked out on paper,
// and its backward passes are the finite differences of the forward ones.

#include <cmath>
#include <limits>

#include "tests/reference/checks/finite_differences.hpp"
#include "tests/reference/loss.hpp"
#include "tests/reference/pointwise.hpp"
#include "tests/reference/pooling.hpp"
#include "tests/reference/products.hpp"

namespace digitlab::reference {
namespace {

constexpr double kExact = 1e-12;

TEST(Comparison, RefusesNanInfinityAndOtherSizes) {
  const double nan = std::numeric_limits<double>::quiet_NaN();
  const double infinity = std::numeric_limits<double>::infinity();
  EXPECT_TRUE(close({1.0, 100.5}, {1.05, 100.0}, 0.1, 0.005));
  EXPECT_FALSE(close({1.0, 100.7}, {1.05, 100.0}, 0.1, 0.005));
  EXPECT_FALSE(close({nan}, {1.0}, infinity));
  EXPECT_FALSE(close({nan}, {nan}, 1.0));
  EXPECT_FALSE(close({1.0}, {infinity}, 1.0, 1.0));
  EXPECT_FALSE(close({1.0}, {1.0, 1.0}, 1.0));
}

TEST(KnownValues, Products) {
  EXPECT_EQ(transpose({1, 2, 3, 4, 5, 6}, 2), Values({1, 4, 2, 5, 3, 6}));
  EXPECT_EQ(multiply({1, 2, 3, 4, 5, 6}, {1, 0, 0, 1, 10, 100}, 3), Values({31, 302, 64, 605}));

  const Values picture = {1, 2, 3, 4, 5, 6};
  const Values filter = {1000, 100, 10, 1};
  const auto convolved = [&](int stride, bool same) {
    return convolve(convolution_window({2, 3, 1}, 1, 2, stride, same), picture, filter);
  };
  EXPECT_EQ(convolved(1, false), Values({1245, 2356}));
  EXPECT_EQ(convolved(1, true), Values({1245, 2356, 3060, 4500, 5600, 6000}));
  EXPECT_EQ(convolved(2, true), Values({1245, 3060}));
}

TEST(KnownValues, PoolingDropsLeftoversAndFavoursTheFirstMaximum) {
  const Window window = pooling_window({2, 3, 1}, 2);
  const Values picture = {1, 7, 9, 7, 5, 9};
  EXPECT_EQ(pool(PoolKind::maximum, window, picture), Values({7}));
  EXPECT_EQ(pool(PoolKind::average, window, picture), Values({5}));
  EXPECT_EQ(pool_gradient(PoolKind::maximum, window, picture, {3}), Values({0, 3, 0, 0, 0, 0}));
}

TEST(KnownValues, Activations) {
  const Values x = {-1, 2};
  EXPECT_EQ(activated(ActivationKind::relu, x), Values({0, 2}));
  EXPECT_EQ(activated(ActivationKind::leaky_relu, x), Values({-0.01, 2}));
  EXPECT_TRUE(close(activated(ActivationKind::sigmoid, x), {0.268941421, 0.880797078}, 1e-9));
  EXPECT_TRUE(close(activated(ActivationKind::tanh, x), {-0.761594156, 0.964027580}, 1e-9));
  EXPECT_TRUE(close(activated(ActivationKind::gelu, x), {-0.158655254, 1.954499736}, 1e-9));
}

TEST(KnownValues, BatchNormTracksTheUnbiasedVariance) {
  const Chain chain{.norm = {NormMode::training, {2}, {10}, {0}, {1}}};
  const ChainOutput result = forward(chain, {1, 5});
  const double step = 2 * 2 / std::sqrt(4 + 1e-5);
  EXPECT_TRUE(close(result.output, {10 - step, 10 + step}, kExact));
  EXPECT_TRUE(close(result.running_mean, {0.3}, kExact));
  EXPECT_TRUE(close(result.running_variance, {0.9 + 0.8}, kExact));
}

TEST(KnownValues, DropoutKeepsTheMean) {
  const Values factors = dropout_factors(10000, 0.25f, 1, 2, 3);
  EXPECT_NEAR(largest_magnitude(factors), 4.0 / 3, kExact);
  EXPECT_NEAR(dot(factors, Values(factors.size(), 1e-4)), 1.0, 0.02);
}

TEST(KnownValues, Losses) {
  const auto loss = [](LossKind kind, float smoothing, std::int32_t label) {
    return score({{}, kind, smoothing}, {0, std::log(3.0)}, {&label, 1}).loss;  // outputs 1/4, 3/4
  };
  const double wrong = -std::log(0.25);
  const double right = -std::log(0.75);
  EXPECT_NEAR(loss(LossKind::cross_entropy, 0, 1), right, kExact);
  EXPECT_NEAR(loss(LossKind::cross_entropy, 0.5, 1), 0.25 * wrong + 0.75 * right, kExact);
  EXPECT_NEAR(loss(LossKind::cross_entropy, 0, kNoClass), (wrong + right) / 2, kExact);
  EXPECT_NEAR(loss(LossKind::binary_cross_entropy, 0, 1), 2 * right, kExact);
  EXPECT_NEAR(loss(LossKind::squared_error, 0, 1), 0.125, kExact);
}

TEST(FiniteDifferences, Convolution) {
  for (const Window& window :
       {convolution_window({5, 4, 3}, 2, 3, 1, false), convolution_window({5, 6, 1}, 3, 4, 2, true),
        convolution_window({7, 6, 2}, 2, 2, 3, false)}) {
    Values input = random_values(2 * window.input.size(), 1);
    Values filters = random_values(window.output.channels * window.taps(), 2);
    const Values pull = random_values(2 * window.output.size(), 3);
    const auto function = [&] { return dot(convolve(window, input, filters), pull); };
    const ConvolutionGradients gradients = convolution_gradients(window, input, filters, pull);
    EXPECT_TRUE(is_gradient(gradients.input, input, function));
    EXPECT_TRUE(is_gradient(gradients.filters, filters, function));
  }
}

TEST(FiniteDifferences, Pooling) {
  for (const Window& window :
       {pooling_window({5, 7, 3}, 2), padded_window({5, 7, 3}, 3, 3, 2, {1, 2, 0})}) {
    Values input = random_values(2 * window.input.size(), 1);
    const Values pull = random_values(2 * window.output.size(), 2);
    for (const PoolKind kind :
         {PoolKind::maximum, PoolKind::average, PoolKind::average_with_zeros}) {
      EXPECT_TRUE(is_gradient(pool_gradient(kind, window, input, pull), input,
                              [&] { return dot(pool(kind, window, input), pull); }));
    }
  }
}

void check_chain(ActivationKind before, NormMode mode, ActivationKind after) {
  constexpr int kChannels = 3;
  Values input = random_values(8 * kChannels, 1, 2.0);
  const Values pull = random_values(input.size(), 2);
  Chain chain{.channels = kChannels,
              .bias = random_values(kChannels, 3),
              .before = before,
              .norm = {mode, random_values(kChannels, 4, 0.5, 1.0), random_values(kChannels, 5),
                       random_values(kChannels, 6), random_values(kChannels, 7, 0.5, 1.0)},
              .after = after,
              .dropout = dropout_factors(input.size(), 0.3f, 1, 2, 3)};
  const auto function = [&] { return dot(forward(chain, input).output, pull); };
  const ChainGradients gradients = backward(chain, input, pull);
  EXPECT_TRUE(is_gradient(gradients.input, input, function));
  EXPECT_TRUE(is_gradient(gradients.bias, chain.bias, function));
  if (mode == NormMode::none) return;
  EXPECT_TRUE(is_gradient(gradients.gain, chain.norm.gain, function));
  EXPECT_TRUE(is_gradient(gradients.offset, chain.norm.offset, function));
}

TEST(FiniteDifferences, ActivationsBatchNormAndDropout) {
  for (const ActivationKind before : kActivations) {
    for (const NormMode mode : {NormMode::none, NormMode::training, NormMode::inference}) {
      for (const ActivationKind after : kActivations) check_chain(before, mode, after);
    }
  }
}

TEST(FiniteDifferences, EveryOutputAndLoss) {
  const std::vector<std::int32_t> labels = {2, 0, kNoClass, 4};
  Values logits = random_values(labels.size() * 5, 1, 3.0);
  for (const float smoothing : {0.0f, 0.2f}) {
    for (const Objective& objective : every_objective(smoothing)) {
      EXPECT_TRUE(is_gradient(score(objective, logits, labels).logit_gradient, logits,
                              [&] { return score(objective, logits, labels).loss; }));
    }
  }
}

}  // namespace
}  // namespace digitlab::reference
