#include "host/runtime/cuda/muon_match.hpp"

#include <algorithm>
#include <map>
#include <span>

namespace digitlab::cuda {
namespace {

using Run = std::span<const Operation>;

// Only runs that have nothing to do with each other can be interleaved.
std::vector<Run> independent_runs(const Plan& plan, std::size_t& index) {
  std::vector<Run> runs;
  Footprint all;
  while (operation_at<MuonMomentum>(plan, index) && runs.size() < SideBySide<MuonMomentum>::kMost) {
    std::size_t end = index + 1;
    while (operation_at<MatrixProduct>(plan, end)) ++end;
    const Run run = Run(plan).subspan(index, end - index);
    Footprint touched;
    for (const Operation& operation : run) touched += Footprint(operation);
    if (touched.conflicts_with(all) || (!runs.empty() && run.size() != runs[0].size())) break;
    all += touched;
    runs.push_back(run);
    index = end;
  }
  return runs;
}

// Steps with the same key share a launch.
template <class Step>
class Launches {
 public:
  void add(int key, const Step& step) {
    groups_[key].first.steps.push_back(step);
    groups_[key].second += Footprint(step);
  }

  void append_to(std::vector<Task>& tasks) const {
    for (const auto& [key, group] : groups_) tasks.emplace_back(group.first, group.second);
  }

 private:
  std::map<int, std::pair<SideBySide<Step>, Footprint>> groups_;
};

}  // namespace

std::vector<Task> muon_in_lockstep(const Plan& plan, std::size_t& index) {
  const std::vector<Run> runs = independent_runs(plan, index);
  std::vector<Task> tasks;
  Launches<MuonMomentum> momenta;
  for (const Run run : runs) {
    const auto& momentum = std::get<MuonMomentum>(run[0]);
    momenta.add(static_cast<int>(momentum.output.format), momentum);
  }
  momenta.append_to(tasks);
  for (std::size_t step = 1; step < runs[0].size(); ++step) {
    Launches<MatrixProduct> products;
    for (const Run run : runs) {
      const auto& product = std::get<MatrixProduct>(run[step]);
      if (is_small_product(product)) {
        products.add((product.left.transposed ? 1 : 0) + (product.right.transposed ? 2 : 0),
                     product);
      } else {
        tasks.push_back(Task::of(product));
      }
    }
    products.append_to(tasks);
  }
  return tasks;
}

}  // namespace digitlab::cuda
