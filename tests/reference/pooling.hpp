#pragma once

#include "kernels/operations.hpp"
#include "tests/reference/values.hpp"

namespace digitlab::reference {

Window pooling_window(Shape input, int size);

Values pool(PoolKind kind, const Window& window, const Values& input);
Values pool_gradient(PoolKind kind, const Window& window, const Values& input,
                     const Values& output_gradient);

}  // namespace digitlab::reference
