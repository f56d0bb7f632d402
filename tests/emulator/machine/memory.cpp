#include "tests/emulator/machine/memory.hpp"

#include <cstdint>
#include <cstring>
#include <map>
#include <memory>
#include <mutex>

#include <sanitizer/asan_interface.h>
#include <sys/mman.h>

#include "kernels/math/portable.hpp"
#include "tests/emulator/machine/settings.hpp"

namespace emulator {
namespace {

constexpr std::size_t kPage = 4096;
constexpr std::size_t kDeviceAlignment = 256;

// What a red zone holds, from an even address on. It reads as NaN too, but differs from fresh
// memory, so that a stray copy of that shows.
constexpr auto kRedPaint = [] {
  std::array<unsigned char, kPage + 1> paint{};
  for (std::size_t i = 0; i < paint.size(); ++i) paint[i] = i % 2 == 0 ? 0xFF : 0x7F;
  return paint;
}();

const unsigned char* paint_for(std::span<std::byte> zone) {
  return &kRedPaint[reinterpret_cast<std::uintptr_t>(zone.data()) % 2];
}

struct DeviceMemory {
  std::mutex mutex;
  std::map<const void*, std::unique_ptr<GuardedMemory>, std::greater<>> allocations;
  std::size_t in_use = 0;
};

// Never destroyed, because a static object may still free its buffers as the process ends.
DeviceMemory& device() {
  static auto* const memory = new DeviceMemory;
  return *memory;
}

}  // namespace

GuardedMemory::GuardedMemory(std::size_t bytes, std::size_t alignment) {
  const std::size_t inner = digitlab::round_up(bytes, kPage);
  void* start = mmap(nullptr, inner + 2 * kPage, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (start == MAP_FAILED) fail("the host is out of memory");
  mapping_ = {static_cast<std::byte*>(start), inner + 2 * kPage};
  const std::span open = mapping_.subspan(kPage, inner);
  if (mprotect(open.data(), inner, PROT_READ | PROT_WRITE) != 0) fail("the host is out of memory");
  // Overruns are likelier than underruns, so the end lies against its guard page.
  const std::size_t before = inner - digitlab::round_up(bytes, alignment);
  usable_ = open.subspan(before, bytes);
  red_zones_ = {open.first(before), open.subspan(before + bytes)};
  for (const std::span zone : red_zones_) {
    std::memcpy(zone.data(), paint_for(zone), zone.size());
    ASAN_POISON_MEMORY_REGION(zone.data(), zone.size());
  }
}

GuardedMemory::~GuardedMemory() {
  check_red_zones();
  ASAN_UNPOISON_MEMORY_REGION(mapping_.data(), mapping_.size());
  munmap(mapping_.data(), mapping_.size());
}

bool GuardedMemory::holds(const void* start, std::size_t size) const {
  const auto offset =
      reinterpret_cast<std::uintptr_t>(start) - reinterpret_cast<std::uintptr_t>(usable_.data());
  return offset <= usable_.size() && size <= usable_.size() - offset;
}

void GuardedMemory::fill_with_nan() { std::memset(usable_.data(), kNanByte, usable_.size()); }

void GuardedMemory::check_red_zones() const {
  for (const std::span zone : red_zones_) {
    ASAN_UNPOISON_MEMORY_REGION(zone.data(), zone.size());
    if (std::memcmp(zone.data(), paint_for(zone), zone.size()) != 0)
      fail("a kernel wrote out of bounds");
    ASAN_POISON_MEMORY_REGION(zone.data(), zone.size());
  }
}

void* allocate_device_memory(std::size_t bytes) {
  auto memory = std::make_unique<GuardedMemory>(bytes, kDeviceAlignment);
  memory->fill_with_nan();
  void* start = memory->bytes().data();
  const std::scoped_lock lock(device().mutex);
  device().allocations.emplace(start, std::move(memory));
  device().in_use += bytes;
  return start;
}

bool free_device_memory(void* memory) {
  const std::scoped_lock lock(device().mutex);
  const auto freed = device().allocations.extract(memory);
  if (freed) device().in_use -= freed.mapped()->bytes().size();
  return !freed.empty();
}

std::size_t device_bytes_in_use() {
  const std::scoped_lock lock(device().mutex);
  return device().in_use;
}

bool is_device_memory(const void* start, std::size_t bytes) {
  const std::scoped_lock lock(device().mutex);
  const auto below = device().allocations.lower_bound(start);
  return below != device().allocations.end() && below->second->holds(start, bytes);
}

void refuse_host_addresses(std::span<const std::byte> argument) {
  // Linux maps heaps, stacks and programs high up. Two small integers side by side stay lower.
  constexpr std::uintptr_t kLowestAddress = std::uintptr_t{1} << 46;
  for (std::size_t at = 0; at + sizeof(void*) <= argument.size(); at += sizeof(void*)) {
    std::byte* word = nullptr;
    std::memcpy(static_cast<void*>(&word), &argument[at], sizeof(void*));
    const auto address = reinterpret_cast<std::uintptr_t>(word);
    if (address < kLowestAddress || is_device_memory(word, 0)) continue;
    unsigned char resident = 0;
    const bool mapped = mincore(word - address % kPage, 1, &resident) == 0;
    if (mapped) fail("a kernel was given a host pointer");
  }
}

}  // namespace emulator
