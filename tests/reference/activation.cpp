#include "tests/reference/activation.hpp"

#include <cmath>
#include <numbers>

namespace digitlab::reference {
namespace {

struct Tangent {
  double value;
  double slope;
};

Tangent tangent(ActivationKind kind, double x, double leak) {
  switch (kind) {
    case ActivationKind::identity: break;
    case ActivationKind::relu: return x > 0 ? Tangent{x, 1} : Tangent{0, 0};
    case ActivationKind::leaky_relu: return x > 0 ? Tangent{x, 1} : Tangent{leak * x, leak};
    case ActivationKind::sigmoid: return {1 / (1 + std::exp(-x)), 1 / (2 + 2 * std::cosh(x))};
    case ActivationKind::tanh: return {std::tanh(x), std::pow(std::cosh(x), -2)};
    case ActivationKind::gelu: {
      const double below = (1 + std::erf(x / std::numbers::sqrt2)) / 2;
      const double density = std::exp(-x * x / 2) / std::sqrt(2 * std::numbers::pi);
      return {x * below, below + x * density};
    }
  }
  return {x, 1};
}

}  // namespace

Values activated(ActivationKind kind, Values values, double leak) {
  for (double& value : values) value = tangent(kind, value, leak).value;
  return values;
}

Values slopes(ActivationKind kind, Values values, double leak) {
  for (double& value : values) value = tangent(kind, value, leak).slope;
  return values;
}

}  // namespace digitlab::reference
