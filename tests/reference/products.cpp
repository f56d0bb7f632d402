#include "tests/reference/products.hpp"

namespace digitlab::reference {
namespace {

// Calls `term(input index, filter index, output index)` for every product in a convolution.
template <class Term>
void for_each_term(const Window& window, int rows, Term term) {
  const Shape in = window.input;
  const Shape out = window.output;
  for (int output = 0; output < rows * out.size(); ++output) {
    const int row = output / out.size();
    const int pixel = output % out.size() / out.channels;
    const int filter = output % out.channels;
    for (int tap = 0; tap < window.size * window.size; ++tap) {
      const int y = pixel / out.width * window.stride - window.padding + tap / window.size;
      const int x = pixel % out.width * window.stride - window.padding + tap % window.size;
      if (y < 0 || y >= in.height || x < 0 || x >= in.width) continue;
      for (int channel = 0; channel < in.channels; ++channel) {
        term(((row * in.height + y) * in.width + x) * in.channels + channel,
             (filter * window.size * window.size + tap) * in.channels + channel, output);
      }
    }
  }
}

}  // namespace

Values transpose(const Values& matrix, int rows) {
  const std::size_t columns = matrix.size() / rows;
  Values result(matrix.size());
  for (std::size_t i = 0; i < matrix.size(); ++i) {
    result[i % columns * rows + i / columns] = matrix[i];
  }
  return result;
}

Values multiply(const Values& left, const Values& right, int depth) {
  const std::size_t rows = left.size() / depth;
  const std::size_t columns = right.size() / depth;
  Values result(rows * columns);
  for (std::size_t row = 0; row < rows; ++row) {
    for (std::size_t column = 0; column < columns; ++column) {
      for (int k = 0; k < depth; ++k) {
        result[row * columns + column] += left[row * depth + k] * right[k * columns + column];
      }
    }
  }
  return result;
}

Window convolution_window(Shape input, int filters, int size, int stride, bool same) {
  const auto side = [&](int length) { return (length - (same ? 1 : size)) / stride + 1; };
  const Shape output{side(input.height), side(input.width), filters};
  return {input, output, size, stride, same ? (size - 1) / 2 : 0};
}

Values convolve(const Window& window, const Values& input, const Values& filters) {
  const int rows = static_cast<int>(input.size()) / window.input.size();
  Values output(rows * window.output.size());
  for_each_term(window, rows, [&](int i, int f, int o) { output[o] += input[i] * filters[f]; });
  return output;
}

ConvolutionGradients convolution_gradients(const Window& window, const Values& input,
                                           const Values& filters, const Values& output_gradient) {
  const int rows = static_cast<int>(input.size()) / window.input.size();
  ConvolutionGradients gradients{Values(input.size()), Values(filters.size())};
  for_each_term(window, rows, [&](int i, int f, int o) {
    gradients.input[i] += output_gradient[o] * filters[f];
    gradients.filters[f] += output_gradient[o] * input[i];
  });
  return gradients;
}

}  // namespace digitlab::reference
