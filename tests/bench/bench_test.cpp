// The benchmark's logic. No test here depends on how long anything takes.

#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include "host/bench/agreement.hpp"
#include "host/bench/benchmark.hpp"
#include "host/bench/report_file.hpp"
#include "host/bench/timing.hpp"
#include "host/bench/wording.hpp"
#include "host/support/error.hpp"
#include "host/support/files.hpp"
#include "tests/support/scratch_folder.hpp"

namespace digitlab::bench {
namespace {

using test::ScratchFolder;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

Setup cpu_fp32() { return {"cpu", 8, Precision::fp32}; }
Setup cpu_mixed() { return {"cpu", 8, Precision::mixed}; }
Setup gpu_fp32() { return {"cuda:0", 0, Precision::fp32}; }
Setup gpu_mixed() { return {"cuda:0", 0, Precision::mixed}; }

// The times are of batches 1, 16, 256 and 4096.
void add(Report& report, const Setup& setup, std::initializer_list<double> times) {
  report.subjects = {{"net", "dense 10", 256, 7850}};
  for (int batch = 1; const double time : times) {
    report.results.push_back({{"net", Job::train, batch, setup}, {time, time / 2, time * 2, 9}});
    batch *= 16;
  }
}

Headline only_headline(const Report& report) { return headlines_of(report).at(0); }

TEST(Timings, InterpolatePercentiles) {
  const Timing timing = timing_of({50, 10, 40, 20, 30, 60});
  EXPECT_DOUBLE_EQ(timing.median, 35);
  EXPECT_DOUBLE_EQ(timing.p10, 15);
  EXPECT_DOUBLE_EQ(timing.p90, 55);
  EXPECT_EQ(timing_of({7}).p90, 7);
}

TEST(Headlines, SetLikeAgainstLikeAndBestAgainstBest) {
  Report report;
  add(report, cpu_fp32(), {10, 40, 600, 9000});
  add(report, {"cpu", 1, Precision::fp32}, {10, 40, 2000});
  add(report, cpu_mixed(), {10, 30, 300, 4000});
  add(report, gpu_fp32(), {50, 50, 60, 200});
  add(report, gpu_mixed(), {35, 35, 10, 100});
  const Headline headline = only_headline(report);
  EXPECT_EQ(headline.batch, 256);
  EXPECT_EQ(headline.fp32_ratio, 10.0);
  EXPECT_EQ(headline.best_ratio, 30.0);
  EXPECT_EQ(crossover_in_words(headline), "overtakes at batch 256");
}

TEST(Headlines, CountALeadOnlyIfItLasts) {
  const auto crossover = [](std::initializer_list<double> gpu_times) {
    Report report;
    add(report, cpu_fp32(), {10, 20, 30, 40});
    add(report, gpu_fp32(), gpu_times);
    return only_headline(report).crossover;
  };
  EXPECT_EQ(crossover({5, 25, 25, 25}), 256);
  EXPECT_EQ(crossover({5, 5, 5, 5}), 1);
  EXPECT_EQ(crossover({5, 5, 5, 40}), std::nullopt);
  EXPECT_EQ(crossover({15, 15}), 16);
}

TEST(Headlines, NeedARealGpu) {
  Report report;
  add(report, cpu_fp32(), {10, 20});
  add(report, {kEmulatedDevice}, {5, 5});
  EXPECT_TRUE(headlines_of(report).empty());
}

TEST(Cells, SweepOnlyTheLeadingSetupsAndLeaveThemForLast) {
  const std::vector<bench::Setup> setups{cpu_mixed(), cpu_fp32(), {"cpu", 1}, {kEmulatedDevice}};
  Request request{.recipes = {{.name = "net", .batch = 64}}, .jobs = {Job::train}};
  const auto batches = [&](const bench::Setup& setup) {
    std::vector<int> found;
    for (const PlannedCell& planned : plan_cells(request, setups)) {
      if (planned.cell.setup != setup) continue;
      found.push_back(planned.optional ? -planned.cell.batch : planned.cell.batch);
    }
    return found;
  };
  EXPECT_THAT(batches(cpu_fp32()), ElementsAre(64, -1, -4, -16, -256, -1024, -4096));
  EXPECT_THAT(batches(setups[2]), ElementsAre(64));
  EXPECT_THAT(batches(setups[3]), ElementsAre(1));
  request.sweep = Sweep::all;
  EXPECT_THAT(batches(setups[2]), ElementsAre(64, 1, 4, 16, 256, 1024, 4096));
  request.batches = {5, 7, 5};
  EXPECT_THAT(batches(cpu_fp32()), ElementsAre(5, 7));
}

TEST(Agreements, FailOnOtherWeightsAWrongGradientOrNaN) {
  Reporter silent;
  Recipe recipe{.layers = parse_layers("dense 16, relu")};
  const auto cpu = open_cpu(1);
  const auto answers = [&](Precision precision) {
    return answers_of(*cpu, {precision}, Workload(recipe, silent), 8);
  };
  const Answers reference = answers(Precision::fp32);
  const auto holds = [&](const Answers& tried) {
    return agreement_of("net", cpu_mixed(), tried, reference).holds();
  };
  Answers tried = answers(Precision::automatic);
  EXPECT_TRUE(holds(tried));
  EXPECT_FALSE(holds({tried.logits, std::vector<float>(tried.update.size())}));
  tried.logits.back() = NAN;
  EXPECT_FALSE(holds(tried));
  recipe.seed = 2;
  EXPECT_FALSE(holds(answers(Precision::fp32)));
}

Request small_request(const char* layers) {
  return {.recipes = {{.name = "net", .layers = parse_layers(layers)}},
          .devices = {"cpu"},
          .threads = {1},
          .precisions = {Precision::fp32},
          .plans = {PlanStyle::plain},
          .jobs = {Job::train},
          .batches = {3},
          .milliseconds = 1,
          .profile = true};
}

TEST(Profiles, NameEachLayerAndPassAndAccountForEveryProduct) {
  Reporter silent;
  const Report report = run_benchmark(small_request("conv 4 5, tanh, maxpool 2"), silent);
  const Result& result = report.results.at(0);
  std::vector<std::string> lines;
  double flops = 0.0;
  for (const OperationTime& entry : result.profile) {
    lines.push_back(fmt::format("{}|{}|{}", entry.pass, entry.layer, entry.operation));
    flops += entry.flops;
  }
  EXPECT_THAT(lines,
              testing::IsSupersetOf(
                  {"input||gather", "forward|1: conv 4 5|convolution", "forward|1: conv 4 5|tanh",
                   "forward|3: maxpool 2|pooling", "forward|4: dense 10|matrix product",
                   "backward|4: dense 10|input gradient", "backward|4: dense 10|weight gradient",
                   "backward|1: conv 4 5|tanh", "backward|1: conv 4 5|weight gradient",
                   "update||optimiser"}));
  EXPECT_EQ(result.flops, 3 * 2 * (2 * 24 * 24 * 4 * 25 + 3 * 12 * 12 * 4 * 10));
  EXPECT_EQ(flops, result.flops);
}

TEST(Benchmarks, StopWhenAsked) {
  struct Stopper : Reporter {
    bool stop_requested() override { return true; }
  } stopper;
  const Report report = run_benchmark(small_request("dense 4"), stopper);
  EXPECT_TRUE(report.interrupted);
  EXPECT_TRUE(report.results.empty());
}

TEST(ReportFiles, ComeBackWholeAndKeepTextAsText) {
  Report report{.hardware = {{"cuda:0", 0, "=GPU, \"big\"", 0.5, 100.0}}};
  add(report, gpu_fp32(), {10, 20});
  add(report, cpu_fp32(), {15, 45});
  report.results[0].queued = 4.0;
  report.results[0].profile = {{"1: dense 10", "matrix product", "forward", 3.0, 99.0}};
  report.omissions = {{report.results[0].cell, "no room"}};
  const ScratchFolder folder;
  save_report(folder / "saved.JSON", report);
  const Report loaded = load_report(folder / "saved.JSON");
  EXPECT_EQ(report_json(loaded), report_json(report));
  EXPECT_EQ(loaded.results.at(0).profile.at(0).flops, 99.0);
  EXPECT_EQ(origin_of(loaded), "saved: saved.JSON");
  EXPECT_THAT(report_csv(report), HasSubstr(",\"'=GPU, \"\"big\"\"\"\n"));

  EXPECT_TRUE(has_same_network(loaded, report.subjects[0]));
  EXPECT_FALSE(has_same_network(loaded, {"net", "relu, dense 10", 256, 7850}));
}

TEST(ReportFiles, AreRefusedWithTheCause) {
  Report report;
  add(report, cpu_fp32(), {10});
  const ScratchFolder folder;
  const auto expect_refusal = [&](const char* pointer, const nlohmann::ordered_json& value,
                                  const char* cause) {
    nlohmann::ordered_json object = report_json(report);
    object[nlohmann::json::json_pointer(pointer)] = value;
    write_file(folder / "bad.json", object.dump());
    EXPECT_THAT([&] { load_report(folder / "bad.json"); },
                ThrowsMessage<Error>(testing::AllOf(HasSubstr("bad.json"), HasSubstr(cause))));
  };
  expect_refusal("/digitlab_bench", 2, "later digitlab");
  expect_refusal("/results/0/median_microseconds", 0, "impossible");
  expect_refusal("/results/0/task", "dance", "\"dance\" is no task");
  expect_refusal("", {1, 2}, "no \"digitlab_bench\" key");
}

}  // namespace
}  // namespace digitlab::bench
