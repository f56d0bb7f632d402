// Small matrix products, several to a launch, as Muon's iterations need them. Each would keep only
// a few multiprocessors busy, and cuBLAS would need another launch to copy its addend. Small dense
// layers come here too, because a plan that never calls cuBLAS need not wait for it to start.

#include "kernels/cuda/fused.hpp"
#include "kernels/cuda/simt/block_group.cuh"
#include "kernels/cuda/tile_product.cuh"

namespace digitlab::cuda {
namespace {

using Products = BlockGroup<MatrixProduct, SideBySide<MatrixProduct>::kMost>;

template <Layout kLayout>
__device__ __forceinline__ StoredMatrix<__half> as_stored(const Matrix& matrix, int side,
                                                          int depth) {
  if (kLayout == Layout::side_by_depth) return {matrix.values.as<__half>(), side, depth};
  return {matrix.values.as<__half>(), depth, side};
}

template <Layout kLeft, Layout kRight>
__global__ void __launch_bounds__(kTileThreads)
    multiply_each(const __grid_constant__ Products products) {
  const auto share = products.mine();
  const MatrixProduct& job = share.job;
  const int down = ceil_div(job.rows, SmallTile::kRows);
  using LeftSlice = Slice<SmallTile::kRows, kLeft, Copying::by_chunk>;
  using RightSlice = Slice<SmallTile::kColumns, kRight, Copying::by_chunk>;
  const TileProduct<SmallTile, LeftSlice, RightSlice> product(
      as_stored<kLeft>(job.left, job.rows, job.depth),
      as_stored<kRight>(job.right, job.columns, job.depth),
      SmallTile::corner(share.block % down, share.block / down), 0, job.depth);
  product.for_each_sum([&](int row, int column, float sum) {
    if (row >= job.rows || column >= job.columns) return;
    const int at = row * job.columns + column;
    sum *= job.alpha;
    if (job.beta != 0.0f) sum += job.beta * widen(job.addend.as<__half>()[at]);
    if (job.output.format == Format::f32) {
      store(job.output.as<float>()[at], sum);
    } else {
      store(job.output.as<__half>()[at], sum);
    }
  });
}

}  // namespace

bool is_small_product(const MatrixProduct& product) {
  // Past these, arithmetic outweighs launches, and cuBLAS has larger tiles and can split the depth.
  constexpr int kLongestDepth = 2048;
  constexpr std::int64_t kMostMultiplyAdds = 1 << 27;
  const int left_width = product.left.transposed ? product.rows : product.depth;
  const int right_width = product.right.transposed ? product.depth : product.columns;
  return product.left.values.format == Format::f16 && fills_chunks(left_width) &&
         fills_chunks(right_width) && !(product.left.transposed && product.right.transposed) &&
         (product.beta == 0.0f || product.output.format == Format::f16) &&
         product.depth <= kLongestDepth &&
         std::int64_t{product.rows} * product.columns <= kMostMultiplyAdds / product.depth;
}

void enqueue(Queue& queue, const SideBySide<MatrixProduct>& products) {
  Products group;
  for (const MatrixProduct& product : products.steps) {
    group.add(product, SmallTile::count(product.rows, product.columns));
  }
  using enum Layout;
  auto* kernel = &multiply_each<side_by_depth, depth_by_side>;
  if (products.steps[0].left.transposed) kernel = &multiply_each<depth_by_side, depth_by_side>;
  if (products.steps[0].right.transposed) kernel = &multiply_each<side_by_depth, side_by_depth>;
  launch(queue, kernel, group.blocks(), kTileThreads, group);
}

}  // namespace digitlab::cuda
