#include "host/bench/benchmark.hpp"

#include <algorithm>
#include <chrono>
#include <map>

#include <fmt/chrono.h>

#include "host/bench/agreement.hpp"
#include "host/bench/bench_devices.hpp"
#include "host/bench/measure.hpp"
#include "host/bench/wording.hpp"
#include "host/support/error.hpp"
#include "host/support/stopwatch.hpp"

namespace digitlab::bench {
namespace {

constexpr const char* kTask = "bench";
constexpr double kSecondsPerRecipe = 12.0;

class Benchmark {
 public:
  Benchmark(const Request& request, Reporter& reporter) : request_(request), reporter_(reporter) {
    for (const Recipe& recipe : request.recipes) {
      const auto [entry, fresh] = workloads_.try_emplace(recipe.name, recipe, reporter);
      if (!fresh) throw UsageError("two of the recipes are called '{}'", recipe.name);
      report_.subjects.push_back(entry->second.subject());
    }
  }

  Report run() && {
    report_.version = DIGITLAB_VERSION;
    report_.date = fmt::format("{:%F}", std::chrono::system_clock::now());
    report_.why_no_gpu = devices_.why_no_gpu();
    reporter_.progress(kTask, 0.0, "checking that the results agree");
    for (const Subject& subject : report_.subjects) check(subject.recipe);
    report_.hardware = devices_.describe(2 * request_.milliseconds / 1e3);

    const std::vector<PlannedCell> cells = plan_cells(request_, devices_.setups());
    for (std::size_t i = 0; i < cells.size() && !must_stop(); ++i) {
      reporter_.progress(kTask, (i + 1.0) / (cells.size() + 1), in_words(cells[i].cell));
      try {
        time(cells[i]);
      } catch (const Error& error) {
        report_.omissions.push_back({cells[i].cell, error.what()});
      }
    }
    reporter_.progress(kTask, 1.0, "");
    return std::move(report_);
  }

 private:
  bool must_stop() { return report_.interrupted = reporter_.stop_requested(); }

  void check(const std::string& recipe) {
    const int rows = devices_.has_emulated() ? 8 : 32;
    const Workload& workload = workloads_.at(recipe);
    const Answers reference =
        answers_of(*open_cpu(1), {Precision::fp32, PlanStyle::plain}, workload, rows);
    for (const Setup& setup : devices_.setups()) {
      if (must_stop()) return;
      try {
        const Answers tried =
            answers_of(devices_.backend(setup), setup.execution(), workload, rows);
        report_.agreements.push_back(agreement_of(recipe, setup, tried, reference));
        if (!report_.agreements.back().holds()) {
          barred_[{recipe, setup}] = "its results differ from the CPU's in fp32";
        }
      } catch (const Error& error) {
        barred_[{recipe, setup}] = error.what();
      }
    }
  }

  void time(const PlannedCell& planned) {
    const Cell& cell = planned.cell;
    if (const auto bar = barred_.find({cell.recipe, cell.setup}); bar != barred_.end()) {
      throw Error("{}", bar->second);
    }
    const double limit = kSecondsPerRecipe * std::max<std::size_t>(workloads_.size(), 2);
    if (planned.optional && watch_.seconds() + expected_seconds(cell) > limit) {
      throw Error("the run would pass {} s; --full waits for it", limit);
    }
    report_.results.push_back(
        measure(devices_.backend(cell.setup), workloads_.at(cell.recipe), planned, request_));
  }

  // A batch takes no longer than a larger one, nor than a smaller one repeated. The spare runs are
  // for batches that outgrow the caches.
  double expected_seconds(const Cell& cell) const {
    const double runs = cell.job == Job::train ? 7 : 12;
    std::optional<double> least;
    for (const Result& result : report_.results) {
      const int batch = result.cell.batch;
      if (result.cell != Cell{cell.recipe, cell.job, batch, cell.setup}) continue;
      const double seconds = std::max(cell.batch, batch) / result.samples_per_second();
      least = std::min(least.value_or(seconds), seconds);
    }
    return runs * least.value_or(0.0);
  }

  const Request& request_;
  Reporter& reporter_;
  Stopwatch watch_;
  BenchDevices devices_{request_};
  std::map<std::string, Workload> workloads_;
  std::map<std::pair<std::string, Setup>, std::string> barred_;  // and why
  Report report_;
};

}  // namespace

Report run_benchmark(const Request& request, Reporter& reporter) {
  return Benchmark(request, reporter).run();
}

}  // namespace digitlab::bench
