#include "kernels/cuda/enqueue.hpp"

namespace digitlab::cuda {

void enqueue(Queue& queue, const MatrixProduct& product) {
  // cuBLAS can only add to what its output already holds.
  if (product.beta != 0.0f) {
    enqueue_copy(queue, product.addend, product.output.data,
                 std::int64_t{product.rows} * product.columns);
  }
  queue.multiply(product);
}

}  // namespace digitlab::cuda
