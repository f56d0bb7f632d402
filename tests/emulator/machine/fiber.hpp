#pragma once

#include <cstddef>
#include <memory>

#include <boost/context/detail/fcontext.hpp>

#include "tests/emulator/machine/memory.hpp"

namespace emulator {

// A stack to run on. It uses Boost's bare switch, which lets any fiber hand over straight to any
// other, and lets AddressSanitizer be told of both ends of the change.
class Fiber {
 public:
  // Stands for the calling host thread's own stack.
  Fiber() = default;

  // `entry` never returns. `number` staggers the stacks, so that their tops share no cache set.
  Fiber(void (*entry)(), std::size_t number);

  // Call on the running fiber. It returns when another switches back to this one.
  void switch_to(Fiber& next);

 private:
  static void start(boost::context::detail::transfer_t handover);
  void arrive(boost::context::detail::transfer_t handover);

  void (*entry_)() = nullptr;
  std::unique_ptr<GuardedMemory> stack_;
  boost::context::detail::fcontext_t context_ = nullptr;
  Fiber* next_ = nullptr;

  // For AddressSanitizer.
  const void* bottom_ = nullptr;
  std::size_t size_ = 0;
  [[maybe_unused]] void* fake_stack_ = nullptr;
};

}  // namespace emulator
