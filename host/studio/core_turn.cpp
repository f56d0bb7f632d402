#include "host/studio/core_turn.hpp"

#include <condition_variable>
#include <cstdint>
#include <mutex>

#include <unistd.h>

namespace digitlab {
namespace {

// A plain mutex would go straight back to the thread that has just released it.
std::mutex mutex;
std::condition_variable turn_ended;
std::uint64_t next_ticket = 0;
std::uint64_t now_serving = 0;

}  // namespace

CoreTurn::CoreTurn(const Backend& backend) : held_(backend.info().kind == DeviceKind::cpu) {
  if (!held_) return;
  std::unique_lock lock(mutex);
  const std::uint64_t ticket = next_ticket++;
  turn_ended.wait(lock, [ticket] { return now_serving == ticket; });
}

CoreTurn::~CoreTurn() {
  if (!held_) return;
  const std::scoped_lock lock(mutex);
  ++now_serving;
  turn_ended.notify_all();
}

void give_way_to_window() {
  constexpr int kLower = 5;
  [[maybe_unused]] const int niceness = nice(kLower);  // on Linux, of this thread alone
}

}  // namespace digitlab
