#pragma once

#include <bit>
#include <cmath>
#include <cstdint>

#include "kernels/math/portable.hpp"

namespace digitlab {

// e^x to about two units in the last place. The C library's is a call, which no loop vectorises.
DIGITLAB_FORMULA float exponential(float x) {
#ifdef __CUDA_ARCH__
  return expf(x);
#else
  // Write x = n ln 2 + r. Adding 1.5 * 2^23 rounds to n and leaves it in the low bits.
  constexpr float kRounder = 12582912.0f;
  x = at_most(at_least(x, -87.0f), 88.0f);
  const float shifted = x * 1.44269504f + kRounder;
  const float n = shifted - kRounder;
  const float r = (x - n * 0.693359375f) + n * 2.12194440e-4f;  // ln 2 in two parts
  const float tail = 1.0f / 24 + r * (1.0f / 120 + r * (1.0f / 720 + r * (1.0f / 5040)));
  const float series = 1.0f + r * (1.0f + r * (0.5f + r * (1.0f / 6 + r * tail)));
  return series * std::bit_cast<float>((std::bit_cast<std::uint32_t>(shifted) + 127U) << 23);
#endif
}

}  // namespace digitlab
