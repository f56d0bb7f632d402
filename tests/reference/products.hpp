#pragma once

#include "kernels/math/geometry.hpp"
#include "tests/reference/values.hpp"

namespace digitlab::reference {

// Matrices are row-major. `rows` is that of the argument.
Values transpose(const Values& matrix, int rows);

// left[rows][depth] * right[depth][columns].
Values multiply(const Values& left, const Values& right, int depth);

// A convolution's window. With `same`, it is padded as a layer is: an odd pixel goes at the end.
Window convolution_window(Shape input, int filters, int size, int stride, bool same);

Values convolve(const Window& window, const Values& input, const Values& filters);

struct ConvolutionGradients {
  Values input;
  Values filters;
};

ConvolutionGradients convolution_gradients(const Window& window, const Values& input,
                                           const Values& filters, const Values& output_gradient);

}  // namespace digitlab::reference
