// Matrix products, on oneDNN.
//
// A small product takes less time than moving its operands between cores. So each thread gets a
// fixed slice of it, cut along the neurons where the weights are the larger part: a core then
// multiplies by the same weights whose gradient it computes, and which it updates.

#include <cstring>

#include "kernels/cpu/onednn.hpp"
#include "kernels/cpu/tasks.hpp"
#include "kernels/cpu/threads.hpp"

namespace digitlab::cpu {
namespace {

constexpr int kSliceUnit = 16;
constexpr int kFusedMultipliesPerValue = 128;  // what a value costs in a pointwise pass
constexpr double kLargeProduct = 1e8;          // multiply-adds; oneDNN divides these better

struct Range {
  int first;
  int count;
};

struct Block {
  dnnl::memory::desc layout;
  void* data;
};

// Some of the rows and columns of a matrix that has `all_rows` by `all_columns`.
Block block_of(const Matrix& matrix, int all_rows, int all_columns, Range rows, Range columns) {
  const dnnl::memory::dims strides =
      matrix.transposed ? dnnl::memory::dims{1, all_rows} : dnnl::memory::dims{all_columns, 1};
  return {{{rows.count, columns.count}, data_type(matrix.values.format), strides},
          matrix.values.from(rows.first * strides[0] + columns.first * strides[1]).data};
}

BoundPrimitive bind(const MatrixProduct& product, Range rows, Range columns) {
  const Range depth{0, product.depth};
  const Block left = block_of(product.left, product.rows, product.depth, rows, depth);
  const Block right = block_of(product.right, product.depth, product.columns, depth, columns);
  const Block output = block_of({product.output}, product.rows, product.columns, rows, columns);

  dnnl::post_ops epilogue;
  if (product.alpha != 1.0f) {
    epilogue.append_eltwise(dnnl::algorithm::eltwise_linear, product.alpha, 0.0f);
  }
  if (product.addend) epilogue.append_sum(product.beta);
  dnnl::primitive_attr options = attributes();
  options.set_post_ops(epilogue);

  const dnnl::memory::desc any(right.layout.get_dims(), right.layout.get_data_type(),
                               dnnl::memory::format_tag::any);
  BoundPrimitive multiply(dnnl::matmul::primitive_desc(
      engine(), left.layout, product.constant_right ? any : right.layout, output.layout, options));
  multiply.reads(DNNL_ARG_SRC, left.layout, left.data);
  multiply.reads(DNNL_ARG_WEIGHTS, right.layout, right.data, product.constant_right);
  multiply.writes(DNNL_ARG_DST, output.layout, output.data);
  return multiply;
}

// A primitive is made for, and run by, as many threads as OpenMP would give it.
class OneThread {
 public:
  OneThread() { omp_set_num_threads(1); }
  OneThread(const OneThread&) = delete;
  OneThread& operator=(const OneThread&) = delete;
  ~OneThread() { omp_set_num_threads(before_); }

 private:
  int before_ = omp_get_max_threads();
};

Task in_slices(const MatrixProduct& product) {
  const bool by_columns = product.right.transposed && product.columns >= product.rows;
  const int length = by_columns ? product.columns : product.rows;
  const std::int64_t work = std::int64_t{product.rows} * product.columns * product.depth / length;
  const Shares shares(ceil_div(length, kSliceUnit), work * kSliceUnit / kFusedMultipliesPerValue);
  std::vector<BoundPrimitive> slices;
  for (int part = 0; part < shares.parts(); ++part) {
    const int first = shares.first(part) * kSliceUnit;
    const Range slice{first, std::min<int>(shares.first(part + 1) * kSliceUnit, length) - first};
    const OneThread alone;
    slices.push_back(by_columns ? bind(product, {0, product.rows}, slice)
                                : bind(product, slice, {0, product.columns}));
  }
  return [=]() mutable {
    shares.run([&](int part, int /*first*/, int /*end*/) {
      const OneThread alone;
      slices[part]();
    });
  };
}

}  // namespace

Task prepare(const MatrixProduct& product) {
  Task multiply = 1.0 * product.rows * product.columns * product.depth < kLargeProduct
                      ? in_slices(product)
                      : bind(product, {0, product.rows}, {0, product.columns});
  if (!product.addend) return multiply;
  // oneDNN's sum adds what the output already holds.
  return [=] {
    std::memcpy(product.output.data, product.addend.data,
                size_of(product.output.format) * product.rows * product.columns);
    multiply();
  };
}

}  // namespace digitlab::cpu
