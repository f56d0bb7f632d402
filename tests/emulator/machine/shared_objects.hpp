#pragma once

#include <cstddef>

namespace emulator {

// All that a block may have unless its kernel asks for more, which must then be dynamic.
inline constexpr std::size_t kUsualSharedBytes = 48 << 10;

// For the blocks of the next kernel.
void set_dynamic_shared_bytes(std::size_t bytes);

// Whether the bytes lie in one of the running block's shared objects.
bool is_shared_memory(const void* start, std::size_t bytes);

// Checks the block's shared objects, and makes the next block find them full of NaN.
void end_block_in_shared_memory();

}  // namespace emulator
