#include "tests/reference/update.hpp"

#include <algorithm>

#include "tests/operations/operation_fixture.hpp"

namespace digitlab::test {
namespace {

using enum UpdateKind;

constexpr UpdateKind kRules[] = {sgd, momentum, nesterov, adagrad, rmsprop, adam, amsgrad};
constexpr float kGradientScale = 64.0f;

Update settings(UpdateKind kind) {
  return {.count = 80,
          .regularized = 48,
          .rule = {kind, 0.05f, 0.8f, 0.7f, 1e-3f},
          .gradient_unscale = 1 / kGradientScale};
}

class UpdateFixture : public OperationFixture {
 protected:
  // Takes steps `first` up to `end` with one program. The gradients shrink, which tells AMSGrad
  // from Adam, and some gradients and weights are zero, as in the gaps between layers.
  void check(Update update, std::int64_t first = 0, std::int64_t end = 4) {
    SCOPED_TRACE(testing::Message()
                 << update.count << " values, rule " << static_cast<int>(update.rule.kind)
                 << ", schedule " << static_cast<int>(update.schedule.kind));
    const Values zeros(update.count);
    const auto sparse = [&](double spread) {
      Values values = random(update.count, spread);
      std::fill_n(values.begin(), 3, 0.0);
      return values;
    };
    const Tensor values = floats(sparse(1.0));
    const Tensor narrow = blank(update.count);
    const Tensor moments[] = {floats(zeros), floats(zeros), floats(zeros)};
    const Tensor average = floats(random(update.count));
    Tensor gradients = floats(zeros);
    Clock* clock = clock_at(0, 0);
    update.clock = clock;
    update.gradients = gradients.floats();
    update.values = values.floats();
    if (is_mixed()) update.narrow_values = narrow.view;
    if (keeps_first(update.rule.kind)) update.first = moments[0].floats();
    if (keeps_second(update.rule.kind)) update.second = moments[1].floats();
    if (keeps_largest(update.rule.kind)) update.largest_second = moments[2].floats();
    if (update.average_decay > 0.0f) update.average = average.floats();

    reference::Parameters expected{values.values, zeros, zeros, zeros, average.values};
    const std::unique_ptr<Program> program = backend().compile({update});
    for (std::int64_t step = first; step < end; ++step) {
      const Clock now{step, step + 1};
      backend().upload(clock, std::as_bytes(std::span(&now, 1)));
      write(gradients, sparse(kGradientScale / (step - first + 1)));
      program->run(1);
      reference::descend(update, step, gradients.values, expected);
      ASSERT_TRUE(holds(values, expected.values)) << "at step " << step;
    }
    const auto expect_if = [&](bool kept, const Tensor& tensor, const Values& wanted) {
      EXPECT_TRUE(kept ? holds(tensor, wanted) : testing::AssertionSuccess());
    };
    expect_if(is_mixed(), narrow, expected.values);
    expect_if(update.first != nullptr, moments[0], expected.first);
    expect_if(update.second != nullptr, moments[1], expected.second);
    expect_if(update.largest_second != nullptr, moments[2], expected.largest_second);
    expect_if(update.average != nullptr, average, expected.average);
    release();
  }
};

DIGITLAB_SUITE_ON_EVERY_TARGET(Updates, UpdateFixture);

TEST_P(Updates, EveryRuleAndPenalty) {
  for (const UpdateKind kind : kRules) {
    for (const Regularization penalty : {Regularization{},
                                         {.l1 = 0.1f},
                                         {.l2 = 0.2f},
                                         {.weight_decay = 0.3f},
                                         {0.1f, 0.2f, 0.3f}}) {
      Update update = settings(kind);
      update.penalty = penalty;
      check(update);
    }
  }
}

TEST_P(Updates, AdamWithItsUsualSettingsEarlyAndLate) {
  Update update = settings(adam);
  update.rule = {.rate = 0.05f};
  check(update);
  check(update, 100'000, 100'003);
  update.rule.beta1 = 0.0f;
  check(update);
}

TEST_P(Updates, EveryScheduleWithAndWithoutWarmUp) {
  using enum ScheduleKind;
  for (const ScheduleKind kind : {constant, stepped, inverse_time, linear, cosine}) {
    for (const int warmup : {0, 3}) {
      Update update = settings(sgd);
      update.schedule = {kind, 9, warmup, 2, 0.5f, 0.25f, 0.1f};
      check(update, 0, 9);
    }
  }
}

TEST_P(Updates, MovingAverage) {
  for (const UpdateKind kind : kRules) {
    Update update = settings(kind);
    update.average_decay = 0.75f;
    check(update);
    check(update, 5, 7);
  }
}

TEST_P(Updates, CountsAndPenalizedShares) {
  constexpr int kCounts[][2] = {{16, 0}, {16, 16}, {1040, 1024}, {4112, 16}, {20'016, 10'000}};
  for (const auto& [count, regularized] : kCounts) {
    Update update = settings(adam);
    update.count = count;
    update.regularized = regularized;
    update.penalty.weight_decay = 0.3f;
    check(update, 0, 2);
  }
}

TEST_P(Updates, MuonMomentum) {
  for (const int count : {1, 45, 1024, 9001}) {
    SCOPED_TRACE(count);
    const Tensor gradient = floats(random(count, kGradientScale));
    const Tensor state = floats(random(count));
    const Tensor output = blank(count);
    run({MuonMomentum{count, 0.75f, 1 / kGradientScale, gradient.floats(), state.floats(),
                      output.view}});
    Values expected = state.values;
    const Values unscaled = reference::scaled(gradient.values, 1 / kGradientScale);
    EXPECT_TRUE(holds(output, reference::muon_direction(0.75, unscaled, expected)));
    EXPECT_TRUE(holds(state, expected, 1.0));
  }
}

TEST_P(Updates, MuonLeavesAZeroGradientZero) {
  const Values zeros(40);
  const Tensor output = blank(40);
  run({MuonMomentum{40, 0.95f, 1.0f, floats(zeros).floats(), floats(zeros).floats(), output.view}});
  EXPECT_EQ(read(output), zeros);
}

}  // namespace
}  // namespace digitlab::test
