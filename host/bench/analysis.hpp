#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "host/bench/report.hpp"

// Conclusions from a report. Pointers are into that report.

namespace digitlab::bench {

// One setup's results for a recipe and a job, by rising batch.
struct Series {
  Setup setup;
  std::vector<const Result*> results;

  const Result* at(int batch) const;
};

// In the order that the setups first appear.
std::vector<Series> series_of(const Report& report, const std::string& recipe, Job job);

// The recipe's own batch if it was timed, else the largest that was; 0 if none.
int main_batch(const Report& report, const Subject& subject, Job job);

// The GPU against the CPU, within one report. A ratio is the CPU's median over the GPU's.
struct Headline {
  std::string recipe;
  Job job = Job::train;
  int batch = 0;  // of the ratios
  std::optional<double> fp32_ratio;
  double best_ratio = 0.0;  // each device with its fastest setup
  // The least batch from which the GPU, at its best, is faster at every one that both ran.
  std::optional<int> crossover;
  int least_batch = 0;  // of those that both ran
};

// None unless a real GPU and the CPU ran the same batch.
std::optional<Headline> headline_of(const Report& report, const Subject& subject, Job job);
std::vector<Headline> headlines_of(const Report& report);

// The result's FLOP/s over the peak that was measured for its device, threads and precision.
std::optional<double> share_of_peak(const Report& report, const Result& result);

// The fastest result at a batch among those that `wanted` accepts; null if there is none.
const Result* fastest_of(const std::vector<Series>& all, int batch,
                         const std::function<bool(const Result&)>& wanted);

// A profile summed over layers and passes, the slowest operation first.
std::vector<OperationTime> by_operation(const std::vector<OperationTime>& profile);

// Whether the report timed a recipe of this name with the same layers. Recipes change, and flags
// change them, so a name alone does not make two times comparable.
bool has_same_network(const Report& report, const Subject& subject);

}  // namespace digitlab::bench
