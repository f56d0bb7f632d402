// A weight was used once at every position of the window, in every sample. Each use adds the input
// that lay under it, times the gradient of the output that it went into:
//
//   filter_gradient[filter][tap] =
//       sum over positions of patches[position][tap] * output_gradient[position][filter]
//
// The result is small and the sum is long, so tiles alone would leave most of the GPU idle. Each
// layer of the grid sums one part of the positions, and a second kernel adds up the parts.

#include "kernels/cuda/enqueue.hpp"
#include "kernels/cuda/tile_product.cuh"

namespace digitlab::cuda {
namespace {

// A shorter part would spend more on writing its sums than on making them.
constexpr int kShortestPart = 4 * kDepthStep;

template <class Tile, Copying kPatchCopying, Copying kGradientCopying>
__global__ void __launch_bounds__(kTileThreads, kTilesEachMultiprocessor)
    correlate(Patches<__half> patches, StoredMatrix<__half> gradients, int part_length,
              float* parts) {
  const int taps = patches.columns;
  const int filters = gradients.columns;
  const int begin = blockIdx.z * part_length;
  using PatchSlice = Slice<Tile::kRows, Layout::depth_by_side, kPatchCopying>;
  using GradientSlice = Slice<Tile::kColumns, Layout::depth_by_side, kGradientCopying>;
  const TileProduct<Tile, PatchSlice, GradientSlice> product(
      patches, gradients, begin, at_most(begin + part_length, patches.rows));
  float* part = parts + std::int64_t{blockIdx.z} * filters * taps;
  product.for_each_sum([&](int tap, int filter, float sum) {
    if (tap < taps && filter < filters) part[filter * taps + tap] = sum;
  });
}

}  // namespace

void enqueue(Queue& queue, const ConvolutionFilterGradient& convolution) {
  if (convolution.input.format == Format::f32) {
    enqueue_im2col(queue, convolution);
    return;
  }
  const Window& window = convolution.window;
  const int taps = window.taps();
  const int filters = window.output.channels;
  const Patches patches(convolution.input.as<const __half>(), convolution.rows, window);
  const StoredMatrix<__half> gradients{convolution.output_gradient.as<__half>(), patches.rows,
                                       filters};
  const int most_parts = ceil_div(patches.rows, kShortestPart);

  const auto start = [&]<class Tile>(Tile /*tile*/, auto kernel, int blocks_each) {
    const int fitting = blocks_each * queue.multiprocessors() / Tile::count(taps, filters);
    const int wanted = at_most(at_least(fitting, 1), most_parts);
    const int part_length = round_up(ceil_div(patches.rows, wanted), kDepthStep);
    const int parts = ceil_div(patches.rows, part_length);
    float* totals = convolution.filter_gradient;
    float* sums = parts == 1 ? totals : queue.scratch(std::int64_t{parts} * filters * taps);
    launch(queue, kernel, Tile::blocks(taps, filters, parts), kTileThreads, patches, gradients,
           part_length, sums);
    if (parts > 1) enqueue_partial_sums(queue, sums, parts, filters * taps, totals);
  };

  // Copying by value waits for each load, so it takes more blocks to keep a multiprocessor busy.
  using enum Copying;
  if (!fills_chunks(filters)) {
    start(SmallTile{}, &correlate<SmallTile, by_value, by_value>, 4);
  } else if (!fills_chunks(window.input.channels)) {  // as in a first layer
    start(SmallTile{}, &correlate<SmallTile, by_value, by_chunk>, 4);
  } else {
    with_tile(taps, filters, most_parts, queue.multiprocessors(),
              [&](auto tile) { start(tile, &correlate<decltype(tile), by_chunk, by_chunk>, 2); });
  }
}

}  // namespace digitlab::cuda
