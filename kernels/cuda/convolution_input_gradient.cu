// An input pixel's gradient comes back from every window that covered it, through the weight that
// lay on it there. The further the window had moved, the earlier in the filter that weight is. So
// this pass is itself a convolution: of the output gradient, with the filters turned round.
//
//   input_gradient[y][x][channel] = sum over (fy, fx, filter) of
//       output_gradient[(y + padding - fy) / stride][(x + padding - fx) / stride][filter]
//       * filters[filter][fy][fx][channel]
//
// Only the terms whose divisions are exact exist. With a stride of 2, a pixel in an even row meets
// every other row of the filter, and a pixel in an odd row meets the rest. Rather than multiply by
// zero three times in four, each layer of the grid takes the pixels of one parity in y and x, and
// convolves, at stride 1, with just the weights that those pixels meet.

#include "kernels/cuda/enqueue.hpp"
#include "kernels/cuda/tile_product.cuh"

namespace digitlab::cuda {
namespace {

// Along one axis, what the pixels at `parity`, `parity + stride` and so on have in common.
struct Parity {
  int taps;          // how many of the filter's rows or columns they meet
  int last_tap;      // the last of those; the others lie `stride` apart before it
  int first_output;  // the window that lays `last_tap` on the first pixel

  __device__ __forceinline__ Parity(const Window& window, int parity) {
    const int padded = parity + window.padding;
    const int first_tap = padded % window.stride;
    taps = ceil_div(window.size - first_tap, window.stride);
    last_tap = first_tap + (taps - 1) * window.stride;
    first_output = padded / window.stride - (taps - 1);
  }
};

// The weights that one parity meets, last first. A row is (tap down, tap across, filter), like a
// column of the output gradient's patches. A column is an input channel.
struct TurnedFilters {
  const __half* values;
  int columns;
  const Window& window;
  const Patches<__half>& patches;
  int last_y;
  int last_x;

  __device__ __forceinline__ Place find(int row, int channel) const {
    const auto [tap, filter] = patches.channels.divide(row);
    const auto [down, across] = patches.window_width.divide(tap);
    const int y = last_y - down * window.stride;
    const int x = last_x - across * window.stride;
    const int pixel = (filter * window.size + y) * window.size + x;
    return {std::int64_t{pixel} * columns + channel, row >= patches.columns || channel >= columns};
  }
};

__host__ __device__ int parities(int length, int stride) { return at_most(stride, length); }

// `patches` is set up for a parity that meets the most taps across. Any other meets one fewer.
template <class Tile, Copying kCopying>
__global__ void __launch_bounds__(kTileThreads, kTilesEachMultiprocessor)
    convolve_backward(ConvolutionInputGradient convolution, Patches<__half> patches,
                      Divisor fewer_taps) {
  const Window& window = convolution.window;
  const Shape& input = window.input;
  const int parity_y = blockIdx.z / parities(input.width, window.stride);
  const int parity_x = blockIdx.z % parities(input.width, window.stride);
  const Parity down(window, parity_y);
  const Parity across(window, parity_x);
  patches.top = down.first_output;
  patches.left = across.first_output;
  patches.columns = down.taps * across.taps * window.output.channels;
  if (across.taps < patches.window_width.value()) patches.window_width = fewer_taps;
  const TurnedFilters filters{convolution.filters.as<__half>(),
                              input.channels,
                              window,
                              patches,
                              down.last_tap,
                              across.last_tap};

  using PatchSlice = Slice<Tile::kRows, Layout::side_by_depth, kCopying>;
  using FilterSlice = Slice<Tile::kColumns, Layout::depth_by_side, kCopying>;
  const TileProduct<Tile, PatchSlice, FilterSlice> product(patches, filters, 0, patches.columns);
  product.store_rows(input.channels, [&](int row) -> __half* {
    const auto at = patches.position(row);
    const int y = at.y * window.stride + parity_y;
    const int x = at.x * window.stride + parity_x;
    if (row >= patches.rows || y >= input.height || x >= input.width) return nullptr;
    const int pixel = (at.sample * input.height + y) * input.width + x;
    return convolution.input_gradient.as<__half>() + std::int64_t{pixel} * input.channels;
  });
}

}  // namespace

void enqueue(Queue& queue, const ConvolutionInputGradient& convolution) {
  if (convolution.filters.format == Format::f32) {
    enqueue_im2col(queue, convolution);
    return;
  }
  const Window& window = convolution.window;
  const Shape& input = window.input;
  const Window backward{.input = window.output,
                        .output = {ceil_div(input.height, window.stride),
                                   ceil_div(input.width, window.stride), input.channels},
                        .size = ceil_div(window.size, window.stride)};
  const Patches patches(convolution.output_gradient.as<const __half>(), convolution.rows, backward);
  const int layers = parities(input.height, window.stride) * parities(input.width, window.stride);
  const auto start = [&]<class Tile>(Tile /*tile*/, auto kernel) {
    launch(queue, kernel, Tile::blocks(patches.rows, input.channels, layers), kTileThreads,
           convolution, patches, Divisor(at_least(backward.size - 1, 1)));
  };
  if (!fills_chunks(input.channels) || !fills_chunks(window.output.channels)) {
    start(SmallTile{}, &convolve_backward<SmallTile, Copying::by_value>);
  } else {
    with_tile(patches.rows, input.channels, layers, queue.multiprocessors(), [&](auto tile) {
      start(tile, &convolve_backward<decltype(tile), Copying::by_chunk>);
    });
  }
}

}  // namespace digitlab::cuda
