#pragma once

#include <cmath>
#include <cstdint>

#include "kernels/math/portable.hpp"

// Batch normalisation of one channel, as torch.nn.BatchNorm2d defines it.

namespace digitlab {

inline constexpr float kBatchNormEpsilon = 1e-5f;
inline constexpr float kBatchNormMomentum = 0.1f;  // the new batch's share in a running statistic

struct ChannelStatistics {
  float mean;
  float variance;  // biased
};

// From the sums of (x - pivot) and of its square. With one of the channel's own values as the
// pivot, the variance survives a mean that is far larger than the spread.
DIGITLAB_FORMULA ChannelStatistics channel_statistics(float pivot, float sum, float sum_of_squares,
                                                      std::int64_t count) {
  const float offset = sum / static_cast<float>(count);
  return {pivot + offset,
          at_least(sum_of_squares / static_cast<float>(count) - offset * offset, 0.0f)};
}

DIGITLAB_FORMULA float inverse_deviation(float variance) {
  return 1.0f / sqrtf(variance + kBatchNormEpsilon);
}

// One value says nothing about the variance, so it leaves the running variance alone.
DIGITLAB_FORMULA void track_statistics(const ChannelStatistics& batch, std::int64_t count,
                                       float& running_mean, float& running_variance) {
  running_mean += kBatchNormMomentum * (batch.mean - running_mean);
  if (count == 1) return;
  const float unbiased = batch.variance * static_cast<float>(count) / static_cast<float>(count - 1);
  running_variance += kBatchNormMomentum * (unbiased - running_variance);
}

// The gradient of an input whose normalised value is `normalized`, from the gradient of its output.
// Every input also moves the batch's mean and variance; the two means over the channel, of the
// output gradient and of its product with the normalised value, account for that.
DIGITLAB_FORMULA float batch_norm_gradient(float gradient, float normalized, float mean_gradient,
                                           float mean_product, float gain_over_deviation) {
  return gain_over_deviation * (gradient - mean_gradient - normalized * mean_product);
}

}  // namespace digitlab
