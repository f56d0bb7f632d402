#include "tests/reference/pooling.hpp"

#include <algorithm>

namespace digitlab::reference {
namespace {

// All the inputs under an output's window, or the first of the largest.
std::vector<int> sources(PoolKind kind, const Window& window, const Values& input, int output) {
  const Shape in = window.input;
  const Shape out = window.output;
  const int row = output / out.size();
  const int pixel = output % out.size() / out.channels;
  std::vector<int> indices;
  for (int tap = 0; tap < window.size * window.size; ++tap) {
    const int y = pixel / out.width * window.stride - window.padding + tap / window.size;
    const int x = pixel % out.width * window.stride - window.padding + tap % window.size;
    if (y < 0 || y >= in.height || x < 0 || x >= in.width) continue;
    indices.push_back(((row * in.height + y) * in.width + x) * in.channels + output % in.channels);
  }
  if (kind != PoolKind::maximum) return indices;
  return {*std::ranges::max_element(indices, {}, [&](int i) { return input[i]; })};
}

double divisor(PoolKind kind, const Window& window, const std::vector<int>& indices) {
  return kind == PoolKind::average_with_zeros ? window.size * window.size : indices.size();
}

}  // namespace

Window pooling_window(Shape input, int size) {
  return {input, {input.height / size, input.width / size, input.channels}, size, size, 0};
}

Window padded_window(Shape input, int channels, int size, int stride, const Padding& padding) {
  const auto side = [&](int length, int after) {
    int count = 0;
    for (int start = -padding.before; start + size <= length + after; start += stride) ++count;
    return count;
  };
  return {input,
          {side(input.height, padding.below), side(input.width, padding.right), channels},
          size,
          stride,
          padding.before};
}

Values pool(PoolKind kind, const Window& window, const Values& input) {
  Values output(input.size() / window.input.size() * window.output.size());
  for (std::size_t o = 0; o < output.size(); ++o) {
    const std::vector<int> indices = sources(kind, window, input, o);
    for (const int i : indices) output[o] += input[i] / divisor(kind, window, indices);
  }
  return output;
}

Values pool_gradient(PoolKind kind, const Window& window, const Values& input,
                     const Values& output_gradient) {
  Values gradient(input.size());
  for (std::size_t o = 0; o < output_gradient.size(); ++o) {
    const std::vector<int> indices = sources(kind, window, input, o);
    for (const int i : indices) gradient[i] += output_gradient[o] / divisor(kind, window, indices);
  }
  return gradient;
}

}  // namespace digitlab::reference
