#include "tests/reference/gather.hpp"

#include <algorithm>
#include <numeric>

#include "tests/operations/operation_fixture.hpp"

namespace digitlab::test {
namespace {

using Indices = std::vector<std::int32_t>;

constexpr Augmentation kEverything{15.0f, 2.0f, 0.15f, 12.0f, 1.5f, 0.8f, 0.1f};

Gather settings(Shape shape, int count = 10, int batch = 4) {
  return {.count = count, .shape = shape, .batch = batch, .shuffle = true, .seed = 0x1234567890};
}

Indices counting(int count) {
  Indices indices(count);
  std::iota(indices.begin(), indices.end(), 0);
  return indices;
}

class GatherFixture : public OperationFixture {
 protected:
  // Each sample is labelled with its index, so the labels that it returns are the samples picked.
  Indices check(Gather gather, std::int64_t step, Format stored = Format::u8) {
    SCOPED_TRACE(testing::Message() << gather.shape.height << " x " << gather.shape.width << " x "
                                    << gather.shape.channels << ", step " << step << ", "
                                    << size_of(stored) << "-byte samples");
    const int size = gather.count * gather.shape.size();
    const Tensor samples =
        stored == Format::u8 ? tensor(random(size, 127.5, 127.5), stored) : floats(random(size));
    if (stored == Format::f32) gather.scaling.scale = 1.5f;
    const Indices labels = counting(gather.count);
    const reference::Batch expected = reference::batch_at(gather, step, samples.values, labels);

    const Tensor output = blank(expected.inputs.size());
    gather.rows = static_cast<int>(expected.labels.size());
    gather.samples = samples.view;
    gather.labels = place(labels);
    gather.clock = clock_at(-1, step);
    gather.output = output.view;
    gather.output_labels = place(Indices(gather.rows, -2));
    run({gather});

    // A warp's rounding errors grow with the coordinates.
    EXPECT_TRUE(holds(output, expected.inputs, gather.augmentation.warps() ? 4.0 : 1.0));
    EXPECT_EQ(fetch(gather.clock)[0].step, step);
    EXPECT_EQ(fetch(gather.clock)[0].next, step);
    Indices picked = fetch(gather.output_labels, gather.rows);
    EXPECT_EQ(picked, expected.labels);
    return picked;
  }

  Indices epoch_order(const Gather& gather, int epoch) {
    const int steps = ceil_div(gather.count, gather.batch);
    Indices order;
    for (int step = epoch * steps; step < (epoch + 1) * steps; ++step) {
      for (const int index : check(gather, step)) order.push_back(index);
    }
    return order;
  }
};

DIGITLAB_SUITE_ON_EVERY_TARGET(Gathering, GatherFixture);

TEST_P(Gathering, EachEpochIsANewPermutation) {
  const Gather gather = settings({2, 3, 1}, 23, 7);
  const Indices first = epoch_order(gather, 0);
  const Indices second = epoch_order(gather, 1);
  EXPECT_TRUE(std::ranges::is_permutation(first, counting(23)));
  EXPECT_TRUE(std::ranges::is_permutation(second, counting(23)));
  EXPECT_NE(first, counting(23));
  EXPECT_NE(first, second);
}

TEST_P(Gathering, KeepsTheOrderWithoutShuffling) {
  Gather gather = settings({2, 3, 1}, 23, 7);
  gather.shuffle = false;
  EXPECT_EQ(epoch_order(gather, 1), counting(23));
}

TEST_P(Gathering, ShapesFormatsAndBatchSizes) {
  for (const Format stored : {Format::u8, Format::f32}) {
    for (const Shape shape : {Shape{28, 28, 1}, {5, 7, 1}, {4, 3, 3}, {1, 1, 2}, {1, 1, 1040}}) {
      check(settings(shape), 2, stored);
    }
    for (const int batch : {1, 7, 129}) check(settings({4, 4, 1}, 300, batch), 1, stored);
    check(settings({3, 3, 1}, 5, 8), 3, stored);
    check(settings({3, 3, 1}, 1, 1), std::int64_t{1} << 33, stored);
  }
}

TEST_P(Gathering, EachAugmentationAlone) {
  for (const auto amount :
       {&Augmentation::rotation, &Augmentation::shift, &Augmentation::scale, &Augmentation::shear,
        &Augmentation::elastic, &Augmentation::thickness, &Augmentation::noise}) {
    Gather gather = settings({9, 12, 1});
    gather.augmentation.*amount = kEverything.*amount;
    SCOPED_TRACE(kEverything.*amount);
    check(gather, 4);
  }
}

TEST_P(Gathering, EveryAugmentationAtOnce) {
  for (const Shape shape : {Shape{28, 28, 1}, {7, 5, 3}, {1, 9, 1}, {37, 41, 1}}) {
    Gather gather = settings(shape, 5, 3);
    gather.augmentation = kEverything;
    check(gather, 0);
    check(gather, 3, Format::f32);
  }
}

TEST_P(Gathering, ShiftsFarOutsideThePicture) {
  Gather gather = settings({6, 6, 1}, 16, 16);
  gather.augmentation.shift = 12.0f;
  check(gather, 0);
}

TEST_P(Gathering, BinarizesLast) {
  Gather gather = settings({8, 8, 1});
  gather.scaling.binarize = true;
  check(gather, 0);
  check(gather, 0, Format::f32);
  gather.augmentation = kEverything;
  check(gather, 1);
}

TEST_P(Gathering, OffsetsAfterDistortingAndBinarizing) {
  Gather gather = settings({8, 8, 1});
  gather.scaling.gain = 1.5f;
  gather.scaling.offset = -0.4f;
  check(gather, 0);
  gather.augmentation = kEverything;
  check(gather, 1);
  gather.scaling.binarize = true;
  check(gather, 2);
}

TEST_P(Gathering, NeedsNoLabels) {
  const Tensor samples = tensor({0, 51, 255, 102}, Format::u8);
  const Tensor output = blank(4);
  run({Gather{.samples = samples.view,
              .count = 2,
              .shape = {1, 2, 1},
              .batch = 2,
              .rows = 2,
              .clock = clock_at(0, 0),
              .output = output.view}});
  EXPECT_TRUE(holds(output, {0, 0.2, 1, 0.4}));
}

}  // namespace
}  // namespace digitlab::test
