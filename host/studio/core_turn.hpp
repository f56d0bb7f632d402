#pragma once

#include "host/runtime/backend.hpp"

namespace digitlab {

// While one lives, no other piece of background work has the CPU's cores. Sharing the cores out
// would change each run's thread count, and with it the rounding; taking turns does not. Turns come
// in the order in which they were asked for, and work on a GPU needs none.
class CoreTurn {
 public:
  explicit CoreTurn(const Backend& backend);
  CoreTurn(const CoreTurn&) = delete;
  CoreTurn& operator=(const CoreTurn&) = delete;
  ~CoreTurn();

 private:
  bool held_;
};

// Lowers the priority of the calling thread, and of those that it starts, below the window's.
void give_way_to_window();

}  // namespace digitlab
