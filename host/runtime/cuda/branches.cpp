#include "host/runtime/cuda/branches.hpp"

#include <algorithm>
#include <array>

namespace digitlab::cuda {
namespace {

constexpr int kNone = -1;

// One operation for each branch.
struct Frontier : std::array<int, kBranches> {
  Frontier() : array() { fill(kNone); }
};

// Best is a branch whose last operation has to finish first anyway. Else take the longest idle.
int choose_branch(const Frontier& last, const Frontier& needed) {
  int chosen = kNone;
  for (int branch = 0; branch < kBranches; ++branch) {
    const bool continues = needed[branch] != kNone && needed[branch] == last[branch];
    if (continues && (chosen == kNone || last[branch] > last[chosen])) chosen = branch;
  }
  return chosen != kNone ? chosen : static_cast<int>(std::ranges::min_element(last) - last.begin());
}

}  // namespace

std::vector<Placement> place_on_branches(std::span<const Footprint> footprints) {
  std::vector<Placement> placements;
  std::vector<Frontier> finished_with;  // for each operation, what is over once it is
  Frontier last;
  for (const Footprint& footprint : footprints) {
    const int number = static_cast<int>(placements.size());
    Frontier needed;
    for (int earlier = 0; earlier < number; ++earlier) {
      if (footprint.conflicts_with(footprints[earlier]))
        needed[placements[earlier].branch] = earlier;
    }

    Placement placement{.branch = choose_branch(last, needed)};
    const int previous = last[placement.branch];
    Frontier finished = previous == kNone ? Frontier{} : finished_with[previous];
    // Latest first, since waiting for that one often implies the others.
    std::ranges::sort(needed, std::greater{});
    for (const int earlier : needed) {
      if (earlier == kNone || earlier <= finished[placements[earlier].branch]) continue;
      placement.waits_for.push_back(earlier);
      std::ranges::transform(finished, finished_with[earlier], finished.begin(), std::ranges::max);
    }
    finished[placement.branch] = number;
    last[placement.branch] = number;
    finished_with.push_back(finished);
    placements.push_back(std::move(placement));
  }
  return placements;
}

}  // namespace digitlab::cuda
