#include "tests/emulator/machine/fiber.hpp"

#include <sanitizer/common_interface_defs.h>

namespace emulator {

namespace context = boost::context::detail;

Fiber::Fiber(void (*entry)(), std::size_t number) : entry_(entry) {
  constexpr std::size_t kStackBytes = 128 << 10;
  stack_ = std::make_unique<GuardedMemory>(kStackBytes, 1);
  std::byte* bottom = stack_->bytes().data();
  bottom_ = bottom;
  size_ = kStackBytes - number * 9 % 64 * 64;
  context_ = context::make_fcontext(bottom + size_, size_, start);
}

void Fiber::switch_to(Fiber& next) {
  next_ = &next;
#ifdef __SANITIZE_ADDRESS__
  __sanitizer_start_switch_fiber(&fake_stack_, next.bottom_, next.size_);
#endif
  arrive(context::jump_fcontext(next.context_, this));
}

void Fiber::start(context::transfer_t handover) {
  Fiber& started = *static_cast<Fiber*>(handover.data)->next_;
  started.arrive(handover);
  started.entry_();
}

// NOLINTNEXTLINE(readability-convert-member-functions-to-static): it is not, under the sanitizer
void Fiber::arrive(context::transfer_t handover) {
  auto* left = static_cast<Fiber*>(handover.data);
  left->context_ = handover.fctx;
#ifdef __SANITIZE_ADDRESS__
  __sanitizer_finish_switch_fiber(fake_stack_, &left->bottom_, &left->size_);
#endif
}

}  // namespace emulator
