#pragma once

#include <vector>

#include "host/dataset/samples.hpp"

namespace digitlab {

// Brings float features of any scale to mean 0 and deviation 1. A value of channel c becomes
// (value - means[c]) * scales[c]. Both are empty for pictures of bytes, which need none.
struct Standardization {
  std::vector<float> means;
  std::vector<float> scales;

  bool empty() const { return means.empty(); }
  bool operator==(const Standardization&) const = default;
};

Standardization fit_standardization(const Samples& samples);

// `samples` must be floats, with one channel for each mean.
Samples standardized(Samples samples, const Standardization& standardization);

}  // namespace digitlab
