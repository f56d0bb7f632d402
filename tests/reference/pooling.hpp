#pragma once

#include "host/model/layer.hpp"
#include "kernels/operations.hpp"
#include "tests/reference/values.hpp"

namespace digitlab::reference {

Window pooling_window(Shape input, int size);

// Any window of a pooling or a convolution, with `channels` in its output.
Window padded_window(Shape input, int channels, int size, int stride, const Padding& padding);

Values pool(PoolKind kind, const Window& window, const Values& input);
Values pool_gradient(PoolKind kind, const Window& window, const Values& input,
                     const Values& output_gradient);

}  // namespace digitlab::reference
