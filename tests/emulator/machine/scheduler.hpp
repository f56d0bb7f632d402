#pragma once

#include <array>
#include <functional>
#include <vector>

#include "tests/emulator/machine/device_code.hpp"

// Runs a kernel on the calling host thread, a block at a time, in shuffled order. A CUDA thread
// runs until it has to meet others, and a warp gets as far ahead of the rest as its barriers allow.
// So a missing barrier changes the result.

namespace emulator {

inline constexpr int kLanes = 32;
inline constexpr std::size_t kMostThreads = 1024;  // in a block

void run_grid(dim3 blocks, dim3 threads, const std::function<void()>& kernel);

// The rest is for the running CUDA thread to call.

// Waits for the whole warp. Then `operation` runs once, on every lane's `operands`.
using WarpOperands = std::array<void*, kLanes>;
void meet_warp(void (*operation)(const WarpOperands&), void* operands);

struct PendingCopy {
  void* to;
  const void* from;
  int bytes;
  int group;
};

struct PendingCopies {
  std::vector<PendingCopy> copies;
  int open_group = 0;
};

PendingCopies& pending_copies();
int running_architecture();

}  // namespace emulator
