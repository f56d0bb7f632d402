#pragma once

#include <array>

#include "kernels/math/activation.hpp"
#include "tests/reference/values.hpp"

namespace digitlab::reference {

inline constexpr std::array kActivations = {ActivationKind::identity,   ActivationKind::relu,
                                            ActivationKind::leaky_relu, ActivationKind::sigmoid,
                                            ActivationKind::tanh,       ActivationKind::gelu};

Values activated(ActivationKind kind, Values values, double leak = 0.01);

// The derivative at each value.
Values slopes(ActivationKind kind, Values values, double leak = 0.01);

}  // namespace digitlab::reference
