#pragma once

#include <cstdint>

#include <cuda_runtime.h>

namespace digitlab::cuda {

struct Division {
  int quotient;
  int remainder;
};

// A GPU has no integer divider. With the reciprocal worked out on the host, dividing takes a
// multiplication and a shift (Granlund and Montgomery, 1994), and is exact for any int from 0 up.
class Divisor {
 public:
  Divisor() = default;
  explicit Divisor(int divisor) : value_(divisor) {
    while ((std::int64_t{1} << shift_) < divisor) ++shift_;
    const std::uint64_t excess = (std::uint64_t{1} << shift_) - divisor;
    reciprocal_ = static_cast<std::uint32_t>((excess << 32) / divisor + 1);
  }

  __device__ __forceinline__ int value() const { return value_; }

  __device__ __forceinline__ Division divide(int dividend) const {
    const auto bits = static_cast<std::uint32_t>(dividend);
    const auto quotient = static_cast<int>((__umulhi(bits, reciprocal_) + bits) >> shift_);
    return {quotient, dividend - quotient * value_};
  }

 private:
  int value_ = 1;
  int shift_ = 0;
  std::uint32_t reciprocal_ = 1;
};

}  // namespace digitlab::cuda
