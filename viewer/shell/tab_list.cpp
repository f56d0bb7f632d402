#include "viewer/bench/bench_tab.hpp"
#include "viewer/data/data_tab.hpp"
#include "viewer/draw/draw_tab.hpp"
#include "viewer/shell/tab.hpp"
#include "viewer/train/train_tab.hpp"

namespace digitlab::viewer {

std::span<const TabEntry> tab_list() {
  static constexpr TabEntry kTabs[] = {
      {"draw", "Draw", make_draw_tab},
      {"train", "Train", make_train_tab},
      {"data", "Data", make_data_tab},
      {"bench", "Bench", make_bench_tab},
  };
  return kTabs;
}

}  // namespace digitlab::viewer
