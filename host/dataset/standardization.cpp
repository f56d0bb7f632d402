#include "host/dataset/standardization.hpp"

#include <cmath>
#include <limits>

#include "host/support/error.hpp"

namespace digitlab {

Standardization fit_standardization(const Samples& samples) {
  if (samples.floats.empty()) return {};
  const std::size_t channels = samples.shape.channels;
  const std::size_t rows = samples.floats.size() / channels;

  // Sums are taken around the first row, so that a large mean does not swamp a small spread.
  std::vector<double> sums(channels);
  std::vector<double> squares(channels);
  for (std::size_t row = 0; row < rows; ++row) {
    for (std::size_t c = 0; c < channels; ++c) {
      const double offset = double{samples.floats[row * channels + c]} - samples.floats[c];
      sums[c] += offset;
      squares[c] += offset * offset;
    }
  }

  Standardization result;
  for (std::size_t c = 0; c < channels; ++c) {
    const double mean = sums[c] / rows;
    const double deviation = std::sqrt(squares[c] / rows - mean * mean);
    result.means.push_back(samples.floats[c] + mean);
    // Nothing can be learnt about a feature that never varies, so it is left out.
    result.scales.push_back(deviation > std::numeric_limits<float>::min() ? 1 / deviation : 0);
  }
  return result;
}

Samples standardized(Samples samples, const Standardization& standardization) {
  const std::size_t channels = standardization.means.size();
  if (!samples.bytes.empty() || std::cmp_not_equal(channels, samples.shape.channels)) {
    throw Error("this model reads rows of {} measured values, and these samples are not", channels);
  }
  for (std::size_t start = 0; start < samples.floats.size(); start += channels) {
    for (std::size_t c = 0; c < channels; ++c) {
      float& value = samples.floats[start + c];
      value = (double{value} - standardization.means[c]) * standardization.scales[c];
    }
  }
  return samples;
}

}  // namespace digitlab
