#include <cstring>

#include "kernels/cpu/onednn.hpp"
#include "kernels/cpu/tasks.hpp"

namespace digitlab::cpu {
namespace {

dnnl::memory::desc layout(int rows, int columns, const Matrix& matrix) {
  using Tag = dnnl::memory::format_tag;
  return {{rows, columns}, data_type(matrix.values.format), matrix.transposed ? Tag::ba : Tag::ab};
}

}  // namespace

Task prepare(const MatrixProduct& product) {
  const dnnl::memory::desc left = layout(product.rows, product.depth, product.left);
  const dnnl::memory::desc right = layout(product.depth, product.columns, product.right);
  const dnnl::memory::desc output = layout(product.rows, product.columns, {product.output});

  dnnl::post_ops epilogue;
  if (product.alpha != 1.0f) {
    epilogue.append_eltwise(dnnl::algorithm::eltwise_linear, product.alpha, 0.0f);
  }
  if (product.addend) epilogue.append_sum(product.beta);
  dnnl::primitive_attr options = attributes();
  options.set_post_ops(epilogue);

  BoundPrimitive multiply(dnnl::matmul::primitive_desc(engine(), left, right, output, options));
  multiply.reads(DNNL_ARG_SRC, left, product.left.values.data);
  multiply.reads(DNNL_ARG_WEIGHTS, right, product.right.values.data);
  multiply.writes(DNNL_ARG_DST, output, product.output.data);
  return [=, bytes = output.get_size()]() mutable {
    // oneDNN's sum adds what the output already holds.
    if (product.addend) std::memcpy(product.output.data, product.addend.data, bytes);
    multiply();
  };
}

}  // namespace digitlab::cpu
