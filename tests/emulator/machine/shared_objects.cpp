#include "tests/emulator/machine/shared_objects.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <vector>

#include "tests/emulator/machine/device_code.hpp"
#include "tests/emulator/machine/memory.hpp"
#include "tests/emulator/machine/settings.hpp"

namespace emulator {
namespace {

struct InUse {
  const std::size_t* bytes;
  GuardedMemory* memory;
};

thread_local std::vector<InUse> in_use;
thread_local const std::size_t* dynamic_bytes = nullptr;

}  // namespace

void set_dynamic_shared_bytes(std::size_t bytes) {
  thread_local std::set<std::size_t> sizes;
  dynamic_bytes = &*sizes.insert(bytes).first;
}

void* dynamic_shared_object() { return shared_object(dynamic_bytes); }

void* shared_object(const std::size_t* bytes) {
  std::size_t total = *bytes;
  for (const InUse& object : in_use) {
    if (object.bytes == bytes) return object.memory->bytes().data();
    total += *object.bytes;
  }
  if (*dynamic_bytes > 0 && bytes != dynamic_bytes) fail("static shared memory beside dynamic");
  if (bytes != dynamic_bytes && total > kUsualSharedBytes) {
    fail("a block has more than 48 KiB of static shared memory");
  }
  thread_local std::map<const std::size_t*, GuardedMemory> objects;
  GuardedMemory& memory = objects.try_emplace(bytes, *bytes, 16).first->second;
  memory.fill_with_nan();
  in_use.push_back({bytes, &memory});
  return memory.bytes().data();
}

bool is_shared_memory(const void* start, std::size_t bytes) {
  return std::ranges::any_of(
      in_use, [&](const InUse& object) { return object.memory->holds(start, bytes); });
}

void end_block_in_shared_memory() {
  for (const InUse& object : in_use) object.memory->check_red_zones();
  in_use.clear();
}

}  // namespace emulator
