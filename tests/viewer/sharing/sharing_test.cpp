// The network's picture, drawn from a buffer that CUDA writes and from one filled by upload.

#include <cstdlib>
#include <set>

#include <gtest/gtest.h>

#include "host/runtime/devices.hpp"
#include "host/support/error.hpp"
#include "tests/viewer/sharing/offscreen.hpp"
#include "viewer/network/painter.hpp"
#include "viewer/style/color_map.hpp"

namespace digitlab::viewer {
namespace {

constexpr int kWidth = 640;
constexpr int kHeight = 360;
using Pixels = std::vector<std::uint8_t>;

Model small_model() {
  const auto hidden = parse_layers("conv 4 3, batchnorm, relu, maxpool 2, dense 12, tanh");
  Model model{.network = Network::classifier({12, 12, 1}, hidden, 5, {})};
  model.values = initial_values(model.network, 3);
  return model;
}

Samples stripes(int period) {
  Samples sample{.shape = {12, 12, 1}};
  for (int i = 0; i < sample.shape.size(); ++i) sample.bytes.push_back(i % period * 255 / period);
  return sample;
}

class Sharing : public testing::Test {
 protected:
  void SetUp() override {
    const CudaStatus cuda = cuda_status();
    if (!cuda.available) GTEST_SKIP() << "no usable GPU: " << cuda.reason;
    try {
      offscreen_ = std::make_unique<test::Offscreen>(kWidth, kHeight, !cuda.emulated);
    } catch (const Error& error) {
      const char* ci = std::getenv("CI");
      if (ci && std::string_view(ci) == "true") throw;
      GTEST_SKIP() << error.what();
    }
    backend_ = open_cuda();
    dissection_ = std::make_unique<Dissection>(*backend_, small_model());
    layout_ = lay_out(blocks_of(dissection_->model().network, false), {kWidth, kHeight}, 1, false);
  }

  Pixels picture(Painter& painter, bool connected = true) const {
    std::vector<Connection> connections = strongest_connections(dissection_->model(), 2);
    if (!connected) connections.clear();
    painter.update(*dissection_, layout_, connections);
    return offscreen_->render([&] { painter.draw({}, {kWidth, kHeight}, 1); });
  }

  std::unique_ptr<test::Offscreen> offscreen_;
  std::unique_ptr<Backend> backend_;
  std::unique_ptr<Dissection> dissection_;
  Layout layout_;
};

TEST_F(Sharing, GivesTheUploadPathsPixelsThroughEveryChange) {
  Painter shared(*backend_, *dissection_);
  Painter uploaded(*backend_, *dissection_, /*may_share=*/false);
  ASSERT_FALSE(uploaded.buffer().shared());

  std::set<Pixels> pictures;
  const auto compare = [&] {
    const Pixels pixels = picture(shared);
    EXPECT_TRUE(shared.buffer().shared()) << shared.buffer().why_upload();
    EXPECT_TRUE(pixels == picture(uploaded)) << "after change " << pictures.size();
    EXPECT_TRUE(pictures.insert(pixels).second) << "the picture did not change";
  };
  dissection_->set_sample(stripes(5));
  compare();
  dissection_->set_sample(stripes(7));
  compare();
  dissection_->toggle(dissection_->channel_of({3, 1}));
  compare();
  dissection_->want_gradients(true, 4);
  compare();
  dissection_->set_values(initial_values(dissection_->model().network, 4));
  compare();
}

TEST_F(Sharing, ColoursEveryNeuronByItsValueOverItsLayersLargest) {
  Painter painter(*backend_, *dissection_);
  const Probe& probe = dissection_->probe();
  dissection_->set_sample(stripes(5));
  for (const bool backward : {false, true}) {
    dissection_->want_gradients(backward);
    const Pixels pixels = picture(painter, false);
    for (const TileGrid& grid : layout_.grids) {
      const Slice level = probe.level(grid.block.level);
      const auto values = backward ? probe.gradients(level) : probe.activations(level);
      const float largest = std::max(-std::ranges::min(values), std::ranges::max(values));
      for (int index = 0; index < level.count; ++index) {
        const ImVec2 at = grid.neuron_area(index).center();
        const int pixel = (kHeight - 1 - static_cast<int>(at.y)) * kWidth + static_cast<int>(at.x);
        const bool is_logit = !backward && &grid == &layout_.grids.back();
        const float odds = std::exp(values[index] - std::ranges::max(values));
        float share = values[index] / largest;
        if (backward) share *= std::sqrt(std::abs(share));
        const ImU32 expected = signed_color(is_logit ? 0.75f * odds : share);
        for (int part = 0; part < 3; ++part) {
          ASSERT_NEAR(pixels[3 * pixel + part], (expected >> 8 * part) & 0xff, 5)
              << grid.block.name << ", neuron " << index << (backward ? ", backward" : "");
        }
      }
    }
  }
}

}  // namespace
}  // namespace digitlab::viewer
