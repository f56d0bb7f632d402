// Each output is one patch of the input times one filter:
//
//   output[position][filter] = sum over taps of patches[position][tap] * filters[filter][tap]

#include "kernels/cuda/enqueue.hpp"
#include "kernels/cuda/tile_product.cuh"

namespace digitlab::cuda {
namespace {

template <class Tile, Copying kCopying>
__global__ void __launch_bounds__(kTileThreads, kTilesEachMultiprocessor)
    convolve(Patches<__half> patches, StoredMatrix<__half> filters, __half* output) {
  using PatchSlice = Slice<Tile::kRows, Layout::side_by_depth, kCopying>;
  using FilterSlice = Slice<Tile::kColumns, Layout::side_by_depth, kCopying>;
  const TileProduct<Tile, PatchSlice, FilterSlice> product(patches, filters, 0, patches.columns);
  product.store_rows(filters.rows, [&](int position) {
    return position < patches.rows ? output + std::int64_t{position} * filters.rows : nullptr;
  });
}

}  // namespace

void enqueue(Queue& queue, const ConvolutionForward& convolution) {
  if (convolution.input.format == Format::f32) {
    enqueue_im2col(queue, convolution);
    return;
  }
  const Window& window = convolution.window;
  const Patches patches(convolution.input.as<const __half>(), convolution.rows, window);
  const StoredMatrix<__half> filters{convolution.filters.as<__half>(), window.output.channels,
                                     window.taps()};
  const auto start = [&]<class Tile>(Tile /*tile*/, auto kernel) {
    launch(queue, kernel, Tile::blocks(patches.rows, filters.rows), kTileThreads, patches, filters,
           convolution.output.as<__half>());
  };
  if (!fills_chunks(window.input.channels)) {
    start(SmallTile{}, &convolve<SmallTile, Copying::by_value>);
  } else {
    with_tile(patches.rows, filters.rows, 1, queue.multiprocessors(),
              [&](auto tile) { start(tile, &convolve<decltype(tile), Copying::by_chunk>); });
  }
}

}  // namespace digitlab::cuda
