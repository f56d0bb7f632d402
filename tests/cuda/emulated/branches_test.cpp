#include "host/runtime/cuda/branches.hpp"

#include <array>
#include <bitset>
#include <random>

#include <gtest/gtest.h>

#include "host/runtime/cuda/footprint.hpp"

namespace digitlab::cuda {
namespace {

constexpr int kMostOperations = 40;
using Operations = std::bitset<kMostOperations>;

// For each operation, those that are sure to be over when it starts.
std::vector<Operations> finished_before(const Plan& plan) {
  std::vector<Operations> finished;
  std::array<Operations, kBranches> on_branch{};
  const std::vector<Footprint> footprints(plan.begin(), plan.end());
  for (const Placement& placement : place_on_branches(footprints)) {
    Operations& over = on_branch.at(placement.branch);
    for (const int earlier : placement.waits_for) (over |= finished.at(earlier)).set(earlier);
    finished.push_back(over);
    over.set(finished.size() - 1);
  }
  return finished;
}

TEST(Footprints, ConflictWhereOneWritesWhatTheOtherTouches) {
  float memory[16];
  const Footprint mask(Mask{4, memory, memory + 4});
  EXPECT_FALSE(mask.conflicts_with(Footprint(Mask{4, memory, memory + 8})));
  EXPECT_TRUE(mask.conflicts_with(Footprint(Mask{4, memory + 7, memory + 12})));
  EXPECT_TRUE(mask.conflicts_with(Footprint(Mask{1, memory + 8, memory + 3})));
  EXPECT_TRUE(mask.conflicts_with(Footprint(Mask{1, memory + 8, memory + 7})));
}

TEST(Branches, KeepTheOrderOfEveryConflict) {
  std::minstd_rand random(1);  // NOLINT(bugprone-random-generator-seed): the test must repeat
  float memory[24];
  for (int trial = 0; trial < 100; ++trial) {
    Plan plan;
    for (int i = 0; i < kMostOperations; ++i) {
      plan.emplace_back(Mask{1, memory + random() % 24, memory + random() % 24});
    }
    const std::vector<Operations> finished = finished_before(plan);
    for (int later = 0; later < kMostOperations; ++later) {
      const Footprint footprint(plan[later]);
      for (int earlier = 0; earlier < later; ++earlier) {
        ASSERT_TRUE(finished[later][earlier] ||
                    !footprint.conflicts_with(Footprint(plan[earlier])));
      }
    }
  }
}

TEST(Branches, TheBackwardPassDoesNotWaitForFilterGradients) {
  float inputs[2];
  float filters[2];
  float gradients[3];
  float filter_gradients[2];
  Plan plan;
  for (const int layer : {1, 0}) {
    const View arriving{&gradients[layer + 1]};
    plan.emplace_back(
        ConvolutionFilterGradient{{}, 1, {&inputs[layer]}, arriving, &filter_gradients[layer]});
    plan.emplace_back(
        ConvolutionInputGradient{{}, 1, arriving, {&filters[layer]}, {&gradients[layer]}});
  }
  plan.emplace_back(Update{.count = 2, .gradients = filter_gradients, .values = filters});
  const std::vector<Operations> finished = finished_before(plan);
  EXPECT_EQ(finished[1], Operations(0b0000));
  EXPECT_EQ(finished[3], Operations(0b0010));
  EXPECT_EQ(finished[4], Operations(0b1111));
}

}  // namespace
}  // namespace digitlab::cuda
