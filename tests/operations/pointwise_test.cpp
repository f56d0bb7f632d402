#include "tests/reference/pointwise.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "tests/operations/operation_fixture.hpp"

namespace digitlab::test {
namespace {

using reference::kActivations;
using reference::NormMode;
using enum ActivationKind;

constexpr NormMode kNormModes[] = {NormMode::none, NormMode::training, NormMode::inference};

struct ChainCase {
  int positions;
  int channels;
  bool bias = false;
  ActivationKind before = identity;
  NormMode norm = NormMode::none;
  ActivationKind after = identity;
  float dropout = 0.0f;
  double spread = 2.0;
};

// One chain, on the back end and for the reference.
struct Twins {
  Pointwise chain;
  reference::Chain expected;
  Tensor running_mean;
  Tensor running_variance;
  Tensor mean;
  Tensor inverse_deviation;
};

class PointwiseFixture : public OperationFixture {
 protected:
  Twins make_chain(const ChainCase& c) {
    Twins twins{{.positions = c.positions, .channels = c.channels},
                {.channels = c.channels},
                floats(random(c.channels)),
                floats(random(c.channels, 0.5, 1.0)),
                blank(c.channels, Format::f32),
                blank(c.channels, Format::f32)};
    twins.chain.before = twins.expected.before = c.before;
    twins.chain.after = twins.expected.after = c.after;
    twins.expected.leak = twins.chain.leak = c.bias ? 0.3f : kLeakySlope;
    if (c.bias) set_bias(twins, random(c.channels, 0.5));
    if (c.norm != NormMode::none) set_norm(twins, c.norm);
    if (c.dropout > 0.0f) {
      twins.chain.dropout = {c.dropout, 11, 3, clock_at(5, 6)};
      twins.expected.dropout =
          reference::dropout_factors(c.positions * c.channels, c.dropout, 11, 5, 3);
    }
    return twins;
  }

  void set_bias(Twins& twins, const Values& values) {
    const Tensor bias = floats(values);
    twins.chain.bias = bias.floats();
    twins.expected.bias = bias.values;
  }

  void set_norm(Twins& twins, NormMode mode) {
    const Tensor gain = floats(random(twins.chain.channels, 1.5));
    const Tensor offset = floats(random(twins.chain.channels, 0.5));
    twins.expected.norm = {mode, gain.values, offset.values, twins.running_mean.values,
                           twins.running_variance.values};
    twins.chain.norm = {gain.floats(), offset.floats(), twins.running_mean.floats(),
                        twins.running_variance.floats()};
    if (mode != NormMode::training) return;
    twins.chain.norm.batch_mean = twins.mean.floats();
    twins.chain.norm.batch_inverse_deviation = twins.inverse_deviation.floats();
  }

  // Returns the size of the terms in the results: a small deviation magnifies rounding errors.
  double check_forward(const Twins& twins, const Tensor& input, double magnitude = 1.0) {
    const Tensor output = blank(input.values.size());
    run({PointwiseForward{twins.chain, input.view, output.view}});
    const reference::ChainOutput expected = reference::forward(twins.expected, input.values);
    const double gain = std::max(1.0, reference::largest_magnitude(expected.inverse_deviation));
    const double scale = magnitude * gain;
    EXPECT_TRUE(holds(output, expected.output, scale));
    if (twins.expected.norm.mode == NormMode::none) return scale;

    EXPECT_TRUE(holds(twins.running_mean, expected.running_mean, 1.0));
    EXPECT_TRUE(holds(twins.running_variance, expected.running_variance));
    if (twins.expected.norm.mode == NormMode::inference) return scale;

    EXPECT_TRUE(holds(twins.mean, expected.mean, 1.0));
    EXPECT_TRUE(holds(twins.inverse_deviation, expected.inverse_deviation, scale * gain));
    return scale;
  }

  void check_backward(const Twins& twins, const Tensor& input, double scale, bool in_place) {
    SCOPED_TRACE(in_place ? "backward in place" : "backward");
    const Pointwise& chain = twins.chain;
    const bool training = twins.expected.norm.mode == NormMode::training;
    const Tensor pull = tensor(random(input.values.size()));
    const Tensor input_gradient = in_place ? pull : blank(input.values.size());
    const Tensor bias = blank(chain.channels, Format::f32);
    const Tensor gain = blank(chain.channels, Format::f32);
    const Tensor offset = blank(chain.channels, Format::f32);
    run({PointwiseBackward{chain, input.view, pull.view, input_gradient.view,
                           chain.bias ? bias.floats() : nullptr, training ? gain.floats() : nullptr,
                           training ? offset.floats() : nullptr}});

    const auto expected = reference::backward(twins.expected, input.values, pull.values);
    const double sum_scale = scale * std::sqrt(chain.positions);
    EXPECT_TRUE(holds(input_gradient, expected.input, scale));
    EXPECT_TRUE(chain.bias ? holds(bias, expected.bias, sum_scale) : testing::AssertionSuccess());
    if (!training) return;
    EXPECT_TRUE(holds(gain, expected.gain, sum_scale));
    EXPECT_TRUE(holds(offset, expected.offset, sum_scale));
  }

  void check(const ChainCase& c) {
    SCOPED_TRACE(testing::Message()
                 << c.positions << " positions, " << c.channels << " channels, bias " << c.bias
                 << ", activation " << static_cast<int>(c.before) << ", norm mode "
                 << static_cast<int>(c.norm) << ", activation " << static_cast<int>(c.after)
                 << ", dropout " << c.dropout);
    const Twins twins = make_chain(c);
    const Tensor input = tensor(random(c.positions * c.channels, c.spread));
    const double scale = check_forward(twins, input);
    check_backward(twins, input, scale, false);
    check_backward(twins, input, scale, true);
    EXPECT_TRUE(unchanged(input));
    release();
  }

  // The four settings of bias and dropout meet each activation, in both places, on both widths.
  void check_every_activation(NormMode norm) {
    for (const ActivationKind before : kActivations) {
      for (const ActivationKind after : kActivations) {
        for (int extras = 0; extras < 4; ++extras) {
          const bool odd = (static_cast<int>(before) + static_cast<int>(after) + extras) % 2 == 1;
          check({13, odd ? 5 : 16, extras % 2 == 1, before, norm, after, extras < 2 ? 0 : 0.4f});
          if (HasFailure()) return;
        }
      }
    }
  }
};

DIGITLAB_SUITE_ON_EVERY_TARGET(PointwiseChains, PointwiseFixture);

TEST_P(PointwiseChains, WithoutNorm) { check_every_activation(NormMode::none); }
TEST_P(PointwiseChains, WithBatchStatistics) { check_every_activation(NormMode::training); }
TEST_P(PointwiseChains, WithRunningStatistics) { check_every_activation(NormMode::inference); }

TEST_P(PointwiseChains, ChannelCounts) {
  for (const int channels : {1, 2, 3, 8, 10, 17, 24, 32, 64, 100, 128, 200, 784, 2056}) {
    for (const NormMode norm : kNormModes) check({7, channels, true, identity, norm, relu, 0.2f});
  }
}

TEST_P(PointwiseChains, PositionCounts) {
  for (const int positions : {1, 2, 7, 129, 1031}) {
    for (const int channels : {1, 7, 32}) {
      for (const NormMode norm : kNormModes) check({positions, channels, true, relu, norm});
    }
  }
  check({4099, 16, true, relu, NormMode::training, identity, 0.4f});
}

TEST_P(PointwiseChains, ActivationsFarFromZero) {
  for (const ActivationKind kind : kActivations) {
    for (const double spread : {10.0, 200.0}) {
      check({.positions = 9, .channels = 8, .before = kind, .spread = spread});
    }
  }
}

// As in PyTorch, a rectifier's slope at zero is that of its negative side.
TEST_P(PointwiseChains, ActivationsAtZero) {
  for (const ActivationKind kind : kActivations) {
    check({.positions = 3, .channels = 8, .after = kind, .spread = 0.0});
  }
}

// The mean of the squares less the square of the mean would lose this variance whole.
TEST_P(PointwiseChains, LargeMeanWithSmallSpread) {
  constexpr double kMean = 1000.0;
  constexpr double kMagnitude = 20.0;  // fp32 holds these values to about 3e-5
  for (const int channels : {3, 32}) {
    // Sixteen bits cannot hold such values, so there the mean comes from the bias.
    Twins twins = make_chain({.positions = 517, .channels = channels, .norm = NormMode::training});
    if (is_mixed()) set_bias(twins, Values(channels, kMean));
    const Tensor input = tensor(random(517 * channels, 0.1, is_mixed() ? 0.0 : kMean));
    const double scale = check_forward(twins, input, kMagnitude);
    check_backward(twins, input, scale * 10, false);
  }
}

TEST_P(PointwiseChains, NanSurvivesEveryActivation) {
  const Tensor input = tensor(Values(16, std::numeric_limits<double>::quiet_NaN()));
  for (const ActivationKind kind : kActivations) {
    const Tensor output = tensor(Values(16));
    run({PointwiseForward{
        {.positions = 2, .channels = 8, .after = kind}, input.view, output.view}});
    EXPECT_TRUE(std::ranges::all_of(read(output), [](double x) { return std::isnan(x); }));
  }
}

TEST_P(PointwiseChains, StoresNeverOverflow) {
  const Tensor input = tensor({0x1p15, -0x1p15, 0});
  const Tensor bias = floats({0x1p16, -0x1p16, 0x1p16});
  const Tensor output = blank(3);
  run({PointwiseForward{{1, 3, bias.floats()}, input.view, output.view}});
  EXPECT_EQ(read(output), format() == Format::f16 ? Values({65504, -65504, 65504})
                                                  : Values({0x3p15, -0x3p15, 0x1p16}));
}

}  // namespace
}  // namespace digitlab::test
