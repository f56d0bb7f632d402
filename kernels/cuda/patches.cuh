#pragma once

#include <cstdint>

#include "kernels/cuda/simt/divisor.cuh"
#include "kernels/math/geometry.hpp"

// A convolution is a product of matrices, once the images are seen as a matrix of patches. The
// types here find an entry of such a matrix in memory without ever building it.

namespace digitlab::cuda {

// Where a matrix entry is stored. An entry in the padding, or past the matrix's edge, is zero.
struct Place {
  std::int64_t offset;
  bool is_zero;
};

// An ordinary row-major matrix.
template <class Element>
struct StoredMatrix {
  const Element* values;
  int rows;
  int columns;

  __device__ __forceinline__ Place find(int row, int column) const {
    return {std::int64_t{row} * columns + column, row >= rows || column >= columns};
  }
};

// A row is one position of the window: (sample, y, x). A column is one value under it, a "tap":
// (row in the window, column in the window, channel).
template <class Element>
struct Patches {
  const Element* values;  // [samples][height][width][channels]
  int rows;
  int columns;
  int height;
  int width;
  Divisor channels;
  Divisor window_width;
  Divisor positions_down;
  Divisor positions_across;
  int stride;
  int top;  // of the window at its first position
  int left;

  Patches() = default;
  Patches(const Element* images, int samples, const Window& window)
      : values(images),
        rows(samples * window.output.pixels()),
        columns(window.taps()),
        height(window.input.height),
        width(window.input.width),
        channels(window.input.channels),
        window_width(window.size),
        positions_down(window.output.height),
        positions_across(window.output.width),
        stride(window.stride),
        top(-window.padding),
        left(-window.padding) {}

  struct Position {
    int sample;
    int y;
    int x;
  };

  __device__ __forceinline__ Position position(int row) const {
    const auto [line, x] = positions_across.divide(row);
    const auto [sample, y] = positions_down.divide(line);
    return {sample, y, x};
  }

  // It has no branch, so the compiler lifts the half that does not change out of a loop.
  __device__ __forceinline__ Place find(int row, int column) const {
    const Position at = position(row);
    const auto [pixel_in_window, channel] = channels.divide(column);
    const auto [down, across] = window_width.divide(pixel_in_window);
    const int y = at.y * stride + top + down;
    const int x = at.x * stride + left + across;
    const bool in_matrix = row < rows && column < columns;
    // As unsigned, a negative coordinate is too large.
    const bool in_image = static_cast<unsigned>(y) < static_cast<unsigned>(height) &&
                          static_cast<unsigned>(x) < static_cast<unsigned>(width);
    const int pixel = (at.sample * height + y) * width + x;
    return {std::int64_t{pixel} * channels.value() + channel, !(in_matrix && in_image)};
  }
};

}  // namespace digitlab::cuda
