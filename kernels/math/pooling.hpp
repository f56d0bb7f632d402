#pragma once

#include "kernels/math/geometry.hpp"

namespace digitlab {

// Padding never wins a maximum, and only `average_with_zeros` counts it.
enum class PoolKind { maximum, average, average_with_zeros };

// The rows or columns from `first` up to, but not including, `end`.
struct Interval {
  int first;
  int end;
};

// Along one axis, of `length` inputs: those under the window of an output.
DIGITLAB_FORMULA Interval inputs_under(const Window& window, int output, int length) {
  const int start = output * window.stride - window.padding;
  return {at_least(start, 0), at_most(start + window.size, length)};
}

// The other way round, of `length` outputs: those whose windows hold an input.
DIGITLAB_FORMULA Interval outputs_over(const Window& window, int input, int length) {
  const int padded = input + window.padding;
  return {ceil_div(at_least(padded - window.size + 1, 0), window.stride),
          at_most(padded / window.stride + 1, length)};
}

// The pixels of the input that one output pixel pools.
struct PoolArea {
  Interval rows;
  Interval columns;

  DIGITLAB_FORMULA PoolArea(const Window& window, int y, int x)
      : rows(inputs_under(window, y, window.input.height)),
        columns(inputs_under(window, x, window.input.width)) {}

  // The weight of each in an average.
  DIGITLAB_FORMULA float share(PoolKind kind, const Window& window) const {
    const int inside = (rows.end - rows.first) * (columns.end - columns.first);
    return 1.0f /
           static_cast<float>(kind == PoolKind::average ? inside : window.size * window.size);
  }
};

// Whether the windows lie edge to edge from the corner, and wholly inside the input.
DIGITLAB_FORMULA bool tiles_input(const Window& window) {
  return window.stride == window.size && window.padding == 0 &&
         window.output.height * window.size <= window.input.height &&
         window.output.width * window.size <= window.input.width;
}

}  // namespace digitlab
