#include <algorithm>
#include <cmath>
#include <numeric>

#include <gmock/gmock.h>

#include "host/insight/blocks.hpp"
#include "host/insight/connections.hpp"
#include "host/insight/dissection.hpp"
#include "host/insight/exciting_samples.hpp"
#include "host/runtime/devices.hpp"
#include "host/support/error.hpp"

namespace digitlab {
namespace {

using testing::ElementsAre;

constexpr Shape kInput{14, 14, 1};
constexpr const char* kLayers =
    "conv 3 4 stride 2 same, batchnorm, tanh, conv 4 2, tanh, avgpool 2, dropout 0.5, dense 6, "
    "tanh";
constexpr int kPoolLevel = 6;

// No value is left at a default that would hide a mistake.
Model scrambled_model(const char* layers = kLayers) {
  Model model{.network = Network::classifier(kInput, parse_layers(layers), 4, {})};
  model.values = initial_values(model.network, 7);
  for (const PlacedLayer& placed : model.network.layers()) {
    for (const Slice part : {placed.biases, placed.running_mean, placed.running_variance}) {
      int step = 0;
      for (float& value : part.of(std::span(model.values))) value += 0.05f * ++step;
    }
  }
  return model;
}

Samples noise(int count) {
  Samples samples{.shape = kInput};
  for (unsigned i = 0; std::cmp_less(i, count * kInput.size()); ++i) {
    samples.bytes.push_back(i * i * 2654435761U >> 24);
  }
  return samples;
}

class Insight : public testing::Test {
 protected:
  Insight() { dissection_.set_sample(noise(1)); }

  const Network& network() const { return dissection_.model().network; }
  int last_level() const { return static_cast<int>(network().layers().size()); }
  std::vector<float> level(int which) const {
    return dissection_.probe().activations(dissection_.probe().level(which));
  }

  std::unique_ptr<Backend> backend_ = open_cpu(1);
  Dissection dissection_{*backend_, scrambled_model()};
};

TEST_F(Insight, BlocksJoinTheLayersThatActInPlace) {
  std::vector<std::string> names;
  for (const Block& block : blocks_of(network(), false)) {
    names.push_back(fmt::format("{} @{}", block.name, block.level));
  }
  EXPECT_THAT(names, ElementsAre("Input @0", "Conv 1 @3", "Conv 2 @5", "Pool 1 @7", "Dense 1 @9",
                                 "Output @10"));
  EXPECT_EQ(blocks_of(network(), true).size(), 11U);
  const Network flat = Network::classifier({1, 1, 784}, {}, 10, {});
  EXPECT_EQ(blocks_of(flat, false).front().shape, (Shape{28, 28, 1}));
}

TEST_F(Insight, TheReceptiveFieldIsExactlyThePixelsThatMatter) {
  const std::vector<float> before = level(kPoolLevel);
  for (int pixel = 0; pixel < kInput.size(); ++pixel) {
    Samples changed = noise(1);
    changed.bytes[pixel] ^= 0x80;
    dissection_.set_sample(changed);
    const std::vector<float> after = level(kPoolLevel);
    const Position at = position_of(pixel, kInput);
    for (int index = 0; index < std::ssize(after); ++index) {
      const Box field = receptive_field(network(), {kPoolLevel, index});
      const bool inside =
          at.x >= field.x && at.x < field.right() && at.y >= field.y && at.y < field.bottom();
      ASSERT_EQ(after[index] != before[index], inside) << "pixel " << pixel << ", neuron " << index;
    }
  }
  EXPECT_EQ(receptive_field(network(), {0, 15}), (Box{1, 1, 1, 1}));
  EXPECT_EQ(receptive_field(network(), {last_level(), 2}), (Box{0, 0, 14, 14}));
}

TEST_F(Insight, ANeuronsTermsAddUpToWhatTheDeviceComputed) {
  for (int which = 1; which <= last_level(); ++which) {
    const std::vector<float> values = level(which);
    for (int index = 0; index < std::ssize(values); ++index) {
      const NeuronSum sum = neuron_sum(dissection_.model(), dissection_.probe(), {which, index});
      float total = sum.rest + sum.bias;
      for (const int term : sum.strongest) total += sum.inputs[term] * sum.weights[term];
      if (sum.weights.empty()) total = std::reduce(sum.inputs.begin(), sum.inputs.end()) / 4;
      ASSERT_NEAR(total, sum.steps.front().value, 1e-5) << "level " << which << ", " << index;
      ASSERT_EQ(sum.steps.back().value, values[index]);
    }
  }
}

TEST_F(Insight, ConnectionsLeadBackThroughTheDenseLayersStrongestFirst) {
  const Model& model = dissection_.model();
  const std::vector<Connection> connections = strongest_connections(model, 2);
  ASSERT_EQ(connections.size(), 6U + 6 * 6);
  const auto row = network().layers().back().weights.of(std::span(model.values)).subspan(2 * 6, 6);
  const float largest = std::max(-std::ranges::min(row), std::ranges::max(row));
  for (int i = 0; i < 6; ++i) {
    EXPECT_EQ(connections[i].to, (Neuron{10, 2}));
    EXPECT_FLOAT_EQ(connections[i].strength, row[connections[i].from.index] / largest);
    EXPECT_LE(std::abs(connections[i].strength),
              std::abs(connections[std::max(i - 1, 0)].strength));
  }
  EXPECT_EQ(connections[6].to, (Neuron{8, connections[0].from.index}));
  EXPECT_EQ(connections[6].from.level, 7);
}

TEST_F(Insight, KeptConnectionsFollowTheOutputAndTheWeights) {
  dissection_.want_gradients(true, 1);
  EXPECT_EQ(dissection_.connections().front().to.index, 1);
  dissection_.want_gradients(true, 3);
  const Connection strongest = dissection_.connections().front();
  EXPECT_EQ(strongest.to.index, 3);
  std::vector<float> values = dissection_.model().values;
  network().layers().back().weights.of(std::span(values))[3 * 6 + strongest.from.index] = 0.0f;
  dissection_.set_values(values);
  EXPECT_NE(dissection_.connections().front().from, strongest.from);
}

TEST_F(Insight, SwitchingOffChangesTheAnswerUntilItIsRestored) {
  const std::vector<float> intact = dissection_.logits();
  dissection_.toggle(dissection_.channel_of({3, 4}));
  dissection_.toggle({{3, 0}});
  const std::vector<float> values = level(3);
  for (int index = 0; index < std::ssize(values); ++index) {
    const bool off = index % 3 == 1 || index == 0;
    ASSERT_EQ(values[index] == 0.0f, off);
    ASSERT_EQ(dissection_.is_off({3, index}), off);
  }
  EXPECT_NE(dissection_.logits(), intact);
  dissection_.toggle({{3, 0}});
  EXPECT_NE(level(3)[0], 0.0f);
  dissection_.restore_all();
  EXPECT_EQ(dissection_.logits(), intact);
}

TEST_F(Insight, AnOutputThatIsOffLosesEvenToNegativeLogits) {
  std::vector<float> values = dissection_.model().values;
  for (float& bias : network().layers().back().biases.of(std::span(values))) bias -= 50.0f;
  dissection_.set_values(values);
  const int answer = dissection_.answer();
  dissection_.toggle({{last_level(), answer}});
  EXPECT_NE(dissection_.answer(), answer);
}

TEST_F(Insight, TheInputsGradientPredictsTheChosenClassesLead) {
  const auto lead = [&] {
    const std::vector<float>& logits = dissection_.logits();
    return logits[1] - (logits[0] + logits[2] + logits[3]) / 3;
  };
  Samples sample = noise(1);
  sample.bytes[90] = 100;
  dissection_.set_sample(sample);
  dissection_.want_gradients(true, 1);
  const float gradient = dissection_.probe().gradients({90, 1})[0];
  const float before = lead();
  sample.bytes[90] = 103;
  dissection_.set_sample(sample);
  EXPECT_NEAR((lead() - before) / (3.0f / 255), gradient, 0.03f * std::abs(gradient));
}

TEST_F(Insight, ASampleOfAnotherShapeIsRefused) {
  EXPECT_THROW(dissection_.set_sample({.shape = {2, 2, 1}, .bytes = {1, 2, 3, 4}}), Error);
  EXPECT_EQ(dissection_.sample().shape, kInput);
}

TEST_F(Insight, TheMostExcitingSamplesAreThoseThatTheProbeFinds) {
  const Samples samples = noise(300);
  Reporter silent;
  for (const Neuron neuron : {Neuron{0, 9}, {3, 40}, {7, 5}, {10, 3}}) {
    std::vector<float> activations;
    for (int sample = 0; sample < samples.count(); ++sample) {
      dissection_.set_sample(some_of(samples, sample));
      activations.push_back(level(neuron.level)[neuron.index]);
    }
    std::vector<float> ranked = activations;
    std::ranges::sort(ranked, std::greater());
    const auto found = most_exciting(*backend_, dissection_.model(), neuron, samples, 5, silent);
    ASSERT_EQ(found.size(), 5U);
    for (int place = 0; place < 5; ++place) {
      EXPECT_NEAR(found[place].activation, ranked[place], 1e-5);
      EXPECT_NEAR(activations[found[place].sample], ranked[place], 1e-5);
    }
  }
}

}  // namespace
}  // namespace digitlab
