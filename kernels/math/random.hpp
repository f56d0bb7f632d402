#pragma once

#include <cmath>
#include <cstdint>

#include "kernels/math/portable.hpp"

// Randomness is a pure function of (seed, purpose, step, element). It has no state to save, and
// every back end draws the same numbers however it divides the work.

namespace digitlab {

enum class Purpose : std::uint32_t { weights, order, dropout, distortion, noise, data };

// SplitMix64's output function.
DIGITLAB_FORMULA std::uint64_t scramble(std::uint64_t x) {
  x += 0x9E3779B97F4A7C15ULL;
  x = (x ^ (x >> 30)) * 0xBF58476D1CE4E5B9ULL;
  x = (x ^ (x >> 27)) * 0x94D049BB133111EBULL;
  return x ^ (x >> 31);
}

class RandomStream {
 public:
  // `instance` tells apart the users of one purpose, such as two dropout layers.
  DIGITLAB_FORMULA RandomStream(std::uint64_t seed, Purpose purpose, std::int64_t step,
                                std::uint32_t instance = 0) {
    const std::uint64_t use = (static_cast<std::uint64_t>(purpose) << 32) | instance;
    const std::uint64_t key = scramble(scramble(scramble(seed) ^ use) ^ step);
    first_ = static_cast<std::uint32_t>(key);
    second_ = static_cast<std::uint32_t>(key >> 32);
  }

  // Two keyed multiply and shift rounds, all in 32 bits so that they vectorise.
  DIGITLAB_FORMULA std::uint32_t bits(std::uint32_t element) const {
    std::uint32_t x = element + first_;
    x = (x ^ (x >> 16)) * 0x21F0AAADU;
    x = (x ^ (x >> 15) ^ second_) * 0x735A2D97U;
    return x ^ (x >> 15);
  }

  // In [0, 1).
  DIGITLAB_FORMULA float uniform(std::uint32_t element) const {
    return static_cast<float>(static_cast<std::int32_t>(bits(element) >> 8)) * 0x1p-24f;
  }

  // In [-1, 1).
  DIGITLAB_FORMULA float symmetric(std::uint32_t element) const {
    return 2.0f * uniform(element) - 1.0f;
  }

  // Bell-shaped with mean 0 and deviation 1: the sum of four uniform bytes.
  DIGITLAB_FORMULA float bell(std::uint32_t element) const {
    const std::uint32_t x = bits(element);
    const std::uint32_t sum = (x & 255U) + ((x >> 8) & 255U) + ((x >> 16) & 255U) + (x >> 24);
    return static_cast<float>(static_cast<std::int32_t>(sum) - 510) * (1.0f / 147.8f);
  }

  // Entry `position` of a random permutation of 0 .. count - 1, with no table: a Feistel network
  // permutes the enclosing power of four, and is applied again until it lands inside the range.
  DIGITLAB_FORMULA int permute(int position, int count) const {
    int half = 1;
    while ((std::int64_t{1} << (2 * half)) < count) ++half;
    const std::uint32_t mask = (1U << half) - 1;
    const auto limit = static_cast<std::uint32_t>(count);
    auto x = static_cast<std::uint32_t>(position);
    do {
      for (std::uint32_t round = 0; round < 6; ++round) {
        const std::uint32_t low = x & mask;
        x = (low << half) | (((x >> half) ^ bits(low | (round << 16))) & mask);
      }
    } while (x >= limit);
    return static_cast<int>(x);
  }

 private:
  std::uint32_t first_;
  std::uint32_t second_;
};

// What dropout multiplies an element by: 0 with probability `rate`, else 1 / (1 - rate).
DIGITLAB_FORMULA float dropout_factor(const RandomStream& random, std::uint32_t element,
                                      float rate) {
  return random.uniform(element) < rate ? 0.0f : 1.0f / (1.0f - rate);
}

}  // namespace digitlab
