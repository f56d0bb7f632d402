#pragma once

#include "kernels/math/exponential.hpp"

namespace digitlab {

enum class ActivationKind { identity, relu, leaky_relu, sigmoid, tanh, gelu };

inline constexpr float kLeakySlope = 0.01f;

DIGITLAB_FORMULA float sigmoid(float x) { return 1.0f / (1.0f + exponential(-x)); }

// The standard normal distribution function, within 1e-7 (Abramowitz and Stegun, 26.2.17).
DIGITLAB_FORMULA float normal_density(float x) { return 0.39894228f * exponential(-0.5f * x * x); }
DIGITLAB_FORMULA float normal_below(float x) {
  const float t = 1.0f / (1.0f + 0.2316419f * fabsf(x));
  const float high_terms = 1.781477937f + t * (-1.821255978f + t * 1.330274429f);
  const float tail = normal_density(x) * t * (0.319381530f + t * (-0.356563782f + t * high_terms));
  return x < 0.0f ? tail : 1.0f - tail;
}

// A NaN passes through every activation, so a diverged run shows in its loss.
DIGITLAB_FORMULA float activate(ActivationKind kind, float x, float leak = kLeakySlope) {
  switch (kind) {
    case ActivationKind::identity: break;
    case ActivationKind::relu: return at_least(x, 0.0f);
    case ActivationKind::leaky_relu: return x < 0.0f ? leak * x : x;
    case ActivationKind::sigmoid: return sigmoid(x);
    case ActivationKind::tanh: return 2.0f * sigmoid(2.0f * x) - 1.0f;
    case ActivationKind::gelu: return x * normal_below(x);
  }
  return x;
}

// The derivative of activate(kind, x, leak) by x.
DIGITLAB_FORMULA float slope(ActivationKind kind, float x, float leak = kLeakySlope) {
  switch (kind) {
    case ActivationKind::identity: break;
    case ActivationKind::relu: return x > 0.0f ? 1.0f : 0.0f;
    case ActivationKind::leaky_relu: return x > 0.0f ? 1.0f : leak;
    case ActivationKind::sigmoid: {
      const float y = sigmoid(x);
      return y * (1.0f - y);
    }
    case ActivationKind::tanh: {
      const float y = activate(kind, x);
      return 1.0f - y * y;
    }
    case ActivationKind::gelu: return normal_below(x) + x * normal_density(x);
  }
  return 1.0f;
}

}  // namespace digitlab
