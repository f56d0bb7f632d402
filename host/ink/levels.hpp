#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "host/ink/ink_image.hpp"

namespace digitlab {

// How many pixels have each grey level.
class Levels {
 public:
  explicit Levels(std::span<const std::uint8_t> pixels = {});
  static Levels of_border(const InkImage& image);

  void add(std::uint8_t level) {
    ++counts_[level];
    ++total_;
  }

  // The level that this share of the pixels does not exceed.
  int quantile(double share) const { return of_strongest((1.0 - share) * total_); }

  // The highest level that `count` pixels reach.
  int of_strongest(double count) const;

 private:
  std::array<int, 256> counts_{};
  int total_ = 0;
};

InkImage inverted(InkImage image);

}  // namespace digitlab
