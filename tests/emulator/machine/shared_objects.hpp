#pragma once

#include <cstddef>

namespace emulator {

// Whether the bytes lie in one of the running block's shared objects.
bool is_shared_memory(const void* start, std::size_t bytes);

// Checks the block's shared objects, and makes the next block find them full of NaN.
void end_block_in_shared_memory();

}  // namespace emulator
