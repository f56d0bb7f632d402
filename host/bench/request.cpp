#include "host/bench/request.hpp"

#include <algorithm>
#include <set>

namespace digitlab::bench {
namespace {

constexpr int kSweptBatches[] = {1, 4, 16, 64, 256, 1024, 4096};

const Setup& leader_of(const Setup& setup, std::span<const Setup> setups) {
  return *std::ranges::find(setups, setup.device, &Setup::device);
}

// The emulator is thousands of times slower than a GPU, so it gets no batch that was not asked for.
std::vector<int> main_batches(const Request& request, const Recipe& recipe, const Setup& setup) {
  if (!request.batches.empty()) return request.batches;
  return {setup.device == kEmulatedDevice ? 1 : recipe.batch};
}

bool is_swept(const Request& request, const Setup& setup, const Setup& leader) {
  if (!request.batches.empty() || setup.device == kEmulatedDevice) return false;
  const bool leads = setup.threads == leader.threads && setup.plan == leader.plan;
  return request.sweep == Sweep::all || (request.sweep == Sweep::leading && leads);
}

}  // namespace

std::vector<PlannedCell> plan_cells(const Request& request, std::span<const Setup> setups) {
  std::vector<PlannedCell> cells;
  std::set<Cell> planned;
  const auto add = [&](const Recipe& recipe, int batch, const Setup& setup, PlannedCell next) {
    for (const Job job : request.jobs) {
      next.cell = {recipe.name, job, batch, setup};
      if (planned.insert(next.cell).second) cells.push_back(next);
    }
  };
  for (const Recipe& recipe : request.recipes) {
    for (const Setup& setup : setups) {
      const Setup& leader = leader_of(setup, setups);
      const bool leads = setup.threads == leader.threads && setup.precision == leader.precision;
      for (const int batch : main_batches(request, recipe, setup)) {
        add(recipe, batch, setup, {.profiled = request.profile && leads});
      }
    }
  }
  for (const int batch : kSweptBatches) {
    for (const Recipe& recipe : request.recipes) {
      for (const Setup& setup : setups) {
        if (!is_swept(request, setup, leader_of(setup, setups))) continue;
        add(recipe, batch, setup, {.optional = request.sweep == Sweep::leading});
      }
    }
  }
  return cells;
}

}  // namespace digitlab::bench
