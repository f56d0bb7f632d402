#pragma once

#include <array>
#include <cstddef>
#include <span>

namespace emulator {

// Memory that starts full of NaN, between two pages that fault when touched. What alignment leaves
// over on either side is a red zone, which AddressSanitizer watches and the destructor checks.
class GuardedMemory {
 public:
  GuardedMemory(std::size_t bytes, std::size_t alignment);
  ~GuardedMemory();
  GuardedMemory(const GuardedMemory&) = delete;
  GuardedMemory& operator=(const GuardedMemory&) = delete;

  std::span<std::byte> bytes() const { return usable_; }
  bool holds(const void* start, std::size_t size) const;
  void fill_with_nan();
  void check_red_zones() const;

 private:
  std::span<std::byte> mapping_;
  std::span<std::byte> usable_;
  std::array<std::span<std::byte>, 2> red_zones_;
};

// All ones is a NaN as a float and as a half.
inline constexpr int kNanByte = 0xFF;

void* allocate_device_memory(std::size_t bytes);
bool free_device_memory(void* memory);
std::size_t device_bytes_in_use();
bool is_device_memory(const void* start, std::size_t bytes);

// Fails if any eight aligned bytes are the address of something on the host.
void refuse_host_addresses(std::span<const std::byte> argument);

template <class Parameter>
void refuse_host_pointers([[maybe_unused]] Parameter argument) {
#if __has_builtin(__builtin_clear_padding)
  if constexpr (alignof(Parameter) >= alignof(void*)) {
    __builtin_clear_padding(&argument);  // It may hold the remains of any pointer.
    refuse_host_addresses(std::as_bytes(std::span(&argument, 1)));
  }
#endif
}

}  // namespace emulator
