#include "host/train/evaluation.hpp"

#include <cmath>
#include <set>

#include <gmock/gmock.h>

#include "host/train/calibration.hpp"
#include "host/train/learning_curve.hpp"
#include "kernels/math/random.hpp"

namespace digitlab {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

Model model_of(int classes) { return {.network = Network::classifier({1, 1, 2}, {}, classes, {})}; }

TEST(Evaluation, CountsEachClassAndLeavesOutSamplesOfNone) {
  const std::vector<float> logits{2, 0, 0, 0, 1, 0, 0, 0, 5, 0, 3, 0, 9, 0, 0};
  const std::vector<std::int32_t> labels{0, 0, 1, 1, kNoClass};
  const Evaluation evaluation = evaluate(model_of(3), logits, labels);

  EXPECT_EQ(evaluation.score().correct, 2);
  EXPECT_EQ(evaluation.score().total, 4);
  EXPECT_THAT(evaluation.confusion(),
              ElementsAre(ElementsAre(1, 1, 0), ElementsAre(0, 1, 1), ElementsAre(0, 0, 0)));
  EXPECT_DOUBLE_EQ(evaluation.class_scores()[1].accuracy(), 0.5);
  EXPECT_THAT(evaluation.most_confident_mistakes(5), ElementsAre(2, 1));
  EXPECT_THAT(evaluation.most_confident_mistakes(1), ElementsAre(2));

  const auto log_sum = [](double logit) { return std::log(std::exp(logit) + 2); };
  const double loss = (log_sum(2) - 2 + log_sum(1) + log_sum(5) + log_sum(3) - 3) / 4;
  EXPECT_NEAR(evaluation.score().loss(), loss, 1e-5);
}

TEST(Evaluation, ASampleOfASetKeepsItsLabelsAndMeetsEveryClass) {
  Samples samples{.shape = {1, 1, 2}};
  for (int i = 0; i < 1000; ++i) {
    samples.floats.insert(samples.floats.end(), {static_cast<float>(i), 0.0f});
    samples.labels.push_back(i % 10);
  }
  const Samples chosen = sample_of(samples, 100);
  std::set<float> distinct;
  for (std::size_t i = 0; i < chosen.labels.size(); ++i) {
    EXPECT_EQ(static_cast<int>(chosen.floats[2 * i]) % 10, chosen.labels[i]);
    distinct.insert(chosen.floats[2 * i]);
  }
  EXPECT_EQ(distinct.size(), 100);
  EXPECT_EQ(std::set(chosen.labels.begin(), chosen.labels.end()).size(), 10);
}

class Calibration : public testing::TestWithParam<float> {};

TEST_P(Calibration, FindsTheFactorByWhichLogitsAreOff) {
  const RandomStream random(1, Purpose::data, 0);
  std::vector<float> logits;
  std::vector<std::int32_t> labels;
  for (int i = 0; i < 4000; ++i) {
    const float odds = 4 * random.symmetric(2 * i);
    logits.insert(logits.end(), {0.0f, GetParam() * odds});
    labels.push_back(random.uniform(2 * i + 1) < 1 / (1 + std::exp(-odds)) ? 1 : 0);
  }
  Model model = model_of(2);
  ASSERT_TRUE(fit_temperature(model, logits, labels));
  EXPECT_NEAR(model.temperature / GetParam(), 1.0, 0.08);
}

INSTANTIATE_TEST_SUITE_P(Factors, Calibration, testing::Values(0.4f, 1.0f, 3.0f));

TEST(CalibrationWithoutMistakes, LeavesTheConfidenceAlone) {
  Model model = model_of(2);
  model.temperature = 2.0f;
  EXPECT_FALSE(fit_temperature(model, std::vector<float>{1, 0, 0, 1}, std::vector{0, 1}));
  EXPECT_EQ(model.temperature, 1.0f);
}

TEST(Curve, StaysBoundedAndLosesNoMeasurement) {
  Curve curve;
  constexpr int kSteps = 10'001;
  for (int step = 1; step <= kSteps; ++step) curve.add({step, 0.1 * step, {1, 2, 1.0 * step}});

  ASSERT_LE(curve.points().size(), Curve::kMostPoints);
  ASSERT_GT(curve.points().size(), Curve::kMostPoints / 2);
  std::int64_t previous = 0;
  for (const CurvePoint& point : curve.points()) {
    const std::int64_t steps = point.step - previous;
    EXPECT_EQ(point.score.total, 2 * steps);
    EXPECT_DOUBLE_EQ(point.score.summed_loss, 0.5 * steps * (previous + 1 + point.step));
    EXPECT_TRUE(steps == 16 || point.step == kSteps);
    previous = point.step;
  }
  EXPECT_EQ(previous, kSteps);
}

TEST(Curve, ARunsNameStaysTextInTheCsv) {
  LearningCurves run{.name = "=SUM(1,2) \"x\"", .seed = 7, .steps_per_epoch = 4};
  run.training.add({2, 0.5, {3, 4, 1.0}});
  EXPECT_THAT(curves_csv({&run, 1}),
              HasSubstr("\n\"'=SUM(1,2) \"\"x\"\"\",7,train,2,0.5,0.500000,0.25,0.75\n"));
}

}  // namespace
}  // namespace digitlab
