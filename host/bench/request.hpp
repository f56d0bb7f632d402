#pragma once

#include <span>
#include <string>
#include <vector>

#include "host/bench/report.hpp"
#include "host/model/recipe.hpp"

namespace digitlab::bench {

// A dense network and a convolutional one, which favour different devices.
inline constexpr const char* kDefaultRecipes[] = {"mlp", "standard"};

// Every setup is timed at the recipe's own batch. This says which also go from batch 1 to 4096.
enum class Sweep {
  none,
  leading,  // those with the first of the threads and plans, while time remains
  all
};

// What to time. An empty list of threads, precisions or batches means the usual ones.
struct Request {
  std::vector<Recipe> recipes;
  std::vector<std::string> devices{"auto"};  // as --device takes them; "auto" is the CPU and a GPU
  std::vector<int> threads;
  std::vector<Precision> precisions;
  std::vector<PlanStyle> plans{PlanStyle::fused, PlanStyle::plain};
  std::vector<Job> jobs{Job::train, Job::infer};
  std::vector<int> batches;  // in place of the recipe's own and the sweep
  Sweep sweep = Sweep::leading;

  int images = 0;         // of the end-to-end inference; 0 is one batch
  int milliseconds = 60;  // of timed runs in each cell
  bool profile = false;
};

struct PlannedCell {
  Cell cell;
  bool optional = false;  // it is left out if it would make the run too long
  bool profiled = false;
};

// The cells of `setups`, whose first for each device leads. Those that a headline needs come first,
// and then the sweep from its smallest batch up, so running out of time only shortens the sweep.
std::vector<PlannedCell> plan_cells(const Request& request, std::span<const Setup> setups);

}  // namespace digitlab::bench
