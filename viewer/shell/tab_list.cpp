#include "viewer/draw/draw_tab.hpp"
#include "viewer/shell/tab.hpp"

namespace digitlab::viewer {

std::span<const TabEntry> tab_list() {
  static constexpr TabEntry kTabs[] = {
      {"draw", "Draw", make_draw_tab},
  };
  return kTabs;
}

}  // namespace digitlab::viewer
