#include "host/bench/analysis.hpp"

#include <algorithm>
#include <map>
#include <ranges>

namespace digitlab::bench {
namespace {

// The least median of each side at one batch.
struct Race {
  std::optional<double> cpu;
  std::optional<double> gpu;

  void enter(const Result& result) {
    const Setup& setup = result.cell.setup;
    if (!setup.on_cpu() && !setup.on_gpu()) return;
    std::optional<double>& best = setup.on_cpu() ? cpu : gpu;
    best = std::min(best.value_or(result.timing.median), result.timing.median);
  }
};

// The CPU's time over the GPU's, at each batch that both ran.
std::map<int, double> ratios_by_batch(const std::vector<Series>& all, bool fp32_only) {
  std::map<int, Race> races;
  for (const Series& series : all) {
    if (fp32_only && series.setup.precision != Precision::fp32) continue;
    for (const Result* result : series.results) races[result->cell.batch].enter(*result);
  }
  std::map<int, double> ratios;
  for (const auto& [batch, race] : races) {
    if (race.cpu && race.gpu) ratios[batch] = *race.cpu / *race.gpu;
  }
  return ratios;
}

int batch_of(const Result* result) { return result->cell.batch; }

}  // namespace

const Result* Series::at(int batch) const {
  const auto found = std::ranges::find(results, batch, batch_of);
  return found == results.end() ? nullptr : *found;
}

std::vector<Series> series_of(const Report& report, const std::string& recipe, Job job) {
  std::vector<Series> all;
  for (const Result& result : report.results) {
    if (result.cell.recipe != recipe || result.cell.job != job) continue;
    auto series = std::ranges::find(all, result.cell.setup, &Series::setup);
    if (series == all.end()) series = all.insert(all.end(), Series{result.cell.setup});
    series->results.push_back(&result);
  }
  for (Series& series : all) std::ranges::sort(series.results, {}, batch_of);
  return all;
}

int main_batch(const Report& report, const Subject& subject, Job job) {
  int largest = 0;
  for (const Series& series : series_of(report, subject.recipe, job)) {
    if (series.at(subject.batch) != nullptr) return subject.batch;
    largest = std::max(largest, batch_of(series.results.back()));
  }
  return largest;
}

std::optional<Headline> headline_of(const Report& report, const Subject& subject, Job job) {
  const std::vector<Series> all = series_of(report, subject.recipe, job);
  const std::map<int, double> best = ratios_by_batch(all, false);
  if (best.empty()) return std::nullopt;

  const int batch = best.contains(subject.batch) ? subject.batch : best.rbegin()->first;
  Headline headline{.recipe = subject.recipe,
                    .job = job,
                    .batch = batch,
                    .best_ratio = best.at(batch),
                    .least_batch = best.begin()->first};
  const std::map<int, double> fp32 = ratios_by_batch(all, true);
  if (fp32.contains(batch)) headline.fp32_ratio = fp32.at(batch);
  for (const auto& [each, ratio] : std::views::reverse(best)) {
    if (ratio <= 1.0) break;
    headline.crossover = each;
  }
  return headline;
}

std::vector<Headline> headlines_of(const Report& report) {
  std::vector<Headline> headlines;
  for (const Subject& subject : report.subjects) {
    for (const Job job : {Job::train, Job::infer}) {
      if (const auto headline = headline_of(report, subject, job)) headlines.push_back(*headline);
    }
  }
  return headlines;
}

std::optional<double> share_of_peak(const Report& report, const Result& result) {
  const Setup& setup = result.cell.setup;
  for (const Hardware& hardware : report.hardware) {
    const std::optional<double> peak = hardware.peak(setup.precision);
    if (peak && hardware.runs(setup)) return result.gigaflops() / *peak;
  }
  return std::nullopt;
}

const Result* fastest_of(const std::vector<Series>& all, int batch,
                         const std::function<bool(const Result&)>& wanted) {
  const Result* fastest = nullptr;
  for (const Series& series : all) {
    const Result* result = series.at(batch);
    if (result == nullptr || !wanted(*result)) continue;
    if (fastest == nullptr || result->timing.median < fastest->timing.median) fastest = result;
  }
  return fastest;
}

std::vector<OperationTime> by_operation(const std::vector<OperationTime>& profile) {
  std::vector<OperationTime> sums;
  for (const OperationTime& entry : profile) {
    auto sum = std::ranges::find(sums, entry.operation, &OperationTime::operation);
    if (sum == sums.end()) sum = sums.insert(sums.end(), {.operation = entry.operation});
    sum->time += entry.time;
    sum->flops += entry.flops;
  }
  std::ranges::stable_sort(sums, std::greater{}, &OperationTime::time);
  return sums;
}

bool has_same_network(const Report& report, const Subject& subject) {
  return std::ranges::any_of(report.subjects, [&](const Subject& other) {
    return other.recipe == subject.recipe && other.layers == subject.layers &&
           other.parameters == subject.parameters;
  });
}

}  // namespace digitlab::bench
