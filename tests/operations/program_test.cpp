// What a back end promises beyond single operations: memory, order, and running a plan again.

#include "tests/operations/operation_fixture.hpp"
#include "tests/reference/gather.hpp"
#include "tests/reference/loss.hpp"
#include "tests/reference/pointwise.hpp"
#include "tests/reference/products.hpp"

namespace digitlab::test {
namespace {

DIGITLAB_SUITE_ON_EVERY_TARGET(Programs, OperationFixture);

TEST_P(Programs, MemoryIsAlignedAndZeroesInPart) {
  const Tensor values = tensor({1, 2, 3, 4, 5});
  backend().zero(values.view.from(1).data, 3 * size_of(format()));
  EXPECT_EQ(read(values), Values({1, 0, 0, 0, 5}));
  EXPECT_EQ(reinterpret_cast<std::uintptr_t>(values.view.data) % 64, 0U);
  EXPECT_GT(backend().free_bytes(), 0U);
}

TEST_P(Programs, MasksMultiplyInPlaceAtEveryRepeat) {
  for (const int count : {1, 37, 1030}) {
    const Tensor factors = floats(random(count));
    const Tensor values = floats(random(count));
    run({Mask{count, factors.floats(), values.floats()}}, 2);
    const Values twice = reference::times(factors.values, factors.values);
    EXPECT_TRUE(holds(values, reference::times(values.values, twice)));
  }
}

// A back end that keeps the filters in a layout of its own must notice that they changed.
TEST_P(Programs, ASecondRunSeesNewValues) {
  const Window window = reference::convolution_window({5, 5, 16}, 16, 3, 1, true);
  Tensor input = blank(window.input.size());
  Tensor filters = blank(16 * window.taps());
  const Tensor output = blank(window.output.size());
  const Tensor gradient = blank(window.input.size());
  const Tensor product = blank(25 * 144);
  const auto program = backend().compile(
      {ConvolutionForward{window, 1, input.view, filters.view, output.view},
       ConvolutionInputGradient{window, 1, input.view, filters.view, gradient.view},
       MatrixProduct{25, 144, 16, {input.view}, {filters.view}, product.view}});
  EXPECT_GT(program->launches(), 0);
  for (int pass = 0; pass < 2; ++pass) {
    write(input, random(input.values.size()));
    write(filters, random(filters.values.size()));
    program->run(1);
    const Values& x = input.values;
    const Values& w = filters.values;
    EXPECT_TRUE(holds(output, reference::convolve(window, x, w)));
    EXPECT_TRUE(holds(gradient, reference::convolution_gradients(window, x, w, x).input));
    EXPECT_TRUE(holds(product, reference::multiply(x, w, 16)));
  }
}

// A back end may run a filter gradient beside what follows it, but not beside its inputs' reuse.
TEST_P(Programs, AnInputIsReadBeforeItIsOverwritten) {
  const Window window = reference::convolution_window({5, 5, 8}, 8, 3, 1, true);
  const Tensor input = tensor(random(window.input.size()));
  const Tensor pull = tensor(random(window.output.size()));
  const Tensor other = tensor(random(window.output.size()));
  const Tensor gradient = blank(8 * window.taps(), Format::f32);
  const Tensor factors = floats(random(gradient.values.size()));
  run({ConvolutionFilterGradient{window, 1, input.view, pull.view, gradient.floats()},
       PointwiseForward{{.positions = 25, .channels = 8}, other.view, pull.view},
       Mask{8 * window.taps(), factors.floats(), gradient.floats()}});
  const auto expected =
      reference::convolution_gradients(window, input.values, factors.values, pull.values);
  EXPECT_TRUE(holds(gradient, reference::times(expected.filters, factors.values)));
}

// Samples and dropout must follow the clock, though a captured graph freezes its arguments.
TEST_P(Programs, RepeatsAdvanceTheClock) {
  constexpr int kRows = 4;
  constexpr int kClasses = 3;
  constexpr int kSteps = 71;
  const std::vector<std::int32_t> labels = {0, 1, 2, 2, 1, 0, 1, 2};
  const Tensor samples = floats(tensor(random(labels.size() * kClasses)).values);
  const Tensor inputs = blank(kRows * kClasses);
  const Tensor logits = blank(kRows * kClasses);
  Clock* clock = clock_at(0, 0);
  StepRecord* records = place(std::vector<StepRecord>(kSteps));
  const Gather gather{.samples = samples.view,
                      .labels = place(labels),
                      .count = 8,
                      .shape = {1, 1, kClasses},
                      .batch = kRows,
                      .rows = kRows,
                      .shuffle = true,
                      .scaling = {1.0f},
                      .clock = clock,
                      .output = inputs.view,
                      .output_labels = place(std::vector<std::int32_t>(kRows))};
  const Pointwise dropout{.positions = kRows, .channels = kClasses, .dropout = {0.5f, 9, 1, clock}};
  const auto program =
      backend().compile({gather, PointwiseForward{dropout, inputs.view, logits.view},
                         Loss{Objective{}, kRows, kClasses, logits.view, gather.output_labels, 1.0f,
                              blank(kRows * kClasses).view, clock, records, kSteps}});
  for (const int repeats : {1, 0, 3, kSteps - 4}) program->run(repeats);

  EXPECT_EQ(fetch(clock)[0].next, kSteps);
  const std::vector<StepRecord> actual = fetch(records, kSteps);
  for (int step = 0; step < kSteps; ++step) {
    const reference::Batch batch = reference::batch_at(gather, step, samples.values, labels);
    const Values kept = reference::dropout_factors(kRows * kClasses, 0.5f, 9, step, 1);
    const auto expected = reference::score({}, reference::times(batch.inputs, kept), batch.labels);
    ASSERT_NEAR(actual[step].loss, expected.loss, 1e-5) << "at step " << step;
  }
}

}  // namespace
}  // namespace digitlab::test
