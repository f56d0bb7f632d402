// Each output is one patch of the input times one filter:
//
//   output[position][filter] = sum over taps of patches[position][tap] * filters[filter][tap]
//
// A block can then apply the pointwise chain to the tile that it still holds. If the chain has to
// wait for the whole batch's statistics, the block sums its tile's share of those instead.

#include "kernels/cuda/enqueue.hpp"
#include "kernels/cuda/tile_sums.cuh"

namespace digitlab::cuda {
namespace {

template <class Tile, Copying kCopying>
__global__ void __launch_bounds__(kTileThreads, kTilesEachMultiprocessor)
    convolve(Patches<__half> patches, StoredMatrix<__half> filters, __half* output,
             PointwiseForward pointwise, TileSums norm) {
  using PatchSlice = Slice<Tile::kRows, Layout::side_by_depth, kCopying>;
  using FilterSlice = Slice<Tile::kColumns, Layout::side_by_depth, kCopying>;
  const TileProduct<Tile, PatchSlice, FilterSlice> product(
      patches, filters, Tile::corner(blockIdx.x, blockIdx.y), 0, patches.columns);
  product.store_rows(filters.rows, [&](int position) {
    const bool wanted = output != nullptr && position < patches.rows;
    return wanted ? output + std::int64_t{position} * filters.rows : nullptr;
  });
  if (!pointwise.output) return;

  const Pointwise& chain = pointwise.chain;
  const TileStrip<Tile> strip(product, chain.channels);
  const ChainLinks<4> links(chain, strip.channel(), dropout_step(chain));
  const int end = at_most(Tile::kRows, patches.rows - product.first_row());
  if (norm.tickets != nullptr) {
    const Floats<4> pivot = links.norm_input({});
    ChannelSums<kMoments, 4> sums{};
#pragma unroll 1
    for (int row = strip.first_row(); row < end; row += strip.kRowStep) {
      links.add_moments(sums, strip.result(row), pivot);
    }
    strip.store(sums, norm);
  } else if (strip.channel() < chain.channels) {
#pragma unroll 1
    for (int row = strip.first_row(); row < end; row += strip.kRowStep) {
      const int element = (product.first_row() + row) * chain.channels + strip.channel();
      store(pointwise.output.as<Pack<__half, 4>>()[element / 4],
            links.forward(strip.result(row), element));
    }
  }
}

}  // namespace

void enqueue(Queue& queue, const ConvolutionForward& convolution) {
  if (convolution.input.format == Format::f32) {
    enqueue_im2col(queue, convolution);
    return;
  }
  enqueue(queue, ChainedConvolution{convolution});
}

void enqueue(Queue& queue, const ChainedConvolution& chained) {
  const ConvolutionForward& convolution = chained.convolution;
  const Window& window = convolution.window;
  const Patches patches(convolution.input.as<const __half>(), convolution.rows, window);
  const StoredMatrix<__half> filters{convolution.filters.as<__half>(), window.output.channels,
                                     window.taps()};
  const auto start = [&]<class Tile>(Tile /*tile*/, auto kernel) {
    const dim3 blocks = Tile::blocks(patches.rows, filters.rows);
    const TileSums norm(queue, blocks, kMoments * filters.rows, chained.tickets);
    launch(queue, kernel, blocks, kTileThreads, patches, filters, convolution.output.as<__half>(),
           chained.pointwise, norm);
    if (chained.tickets != nullptr) enqueue_rest(queue, chained.pointwise, norm.parts());
  };
  if (!fills_chunks(window.input.channels)) {
    start(SmallTile{}, &convolve<SmallTile, Copying::by_value>);
  } else {
    with_tile(patches.rows, filters.rows, 1, queue.multiprocessors(),
              [&](auto tile) { start(tile, &convolve<decltype(tile), Copying::by_chunk>); });
  }
}

}  // namespace digitlab::cuda
