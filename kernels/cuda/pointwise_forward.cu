// output = dropout(after(norm(before(input + bias)))), in one pass over memory.
//
// Batch norm in training needs each channel's mean and variance first, which is a second pass. A
// small tensor has both in one kernel. A large one has a kernel before it that sums in parts.

#include "kernels/cuda/enqueue.hpp"
#include "kernels/cuda/pointwise_chain.cuh"

namespace digitlab::cuda {
namespace {

enum Moment { kSum, kSumOfSquares, kMoments };

template <class Values>
struct ForwardThread {
  static constexpr int kWidth = Values::kWidth;
  using Wide = Floats<kWidth>;
  using Sums = ChannelSums<kMoments, kWidth>;

  const PointwiseForward& pointwise;
  ChannelStrip<kWidth> strip;
  ChainLinks<kWidth> links;

  __device__ __forceinline__ explicit ForwardThread(const PointwiseForward& operation)
      : pointwise(operation), strip(operation.chain), links(operation.chain, strip) {}

  __device__ __forceinline__ Values load(std::int64_t at) const {
    return pointwise.input.as<Values>()[at];
  }

  __device__ __forceinline__ Wide norm_input(Values input) const {
    return activations(pointwise.chain.before, pointwise.chain.leak, links.add_bias(widen(input)));
  }

  // The moments are taken around each channel's first value, so a large mean cannot drown them.
  __device__ __forceinline__ Wide pivot() const { return norm_input(load(strip.pack())); }

  __device__ __forceinline__ Sums sum_moments(const Wide& pivot) const {
    Sums sums{};
    strip.for_each([&](std::int64_t at) { return load(at); },
                   [&](std::int64_t /*at*/, Values input) {
                     const Wide values = norm_input(input);
                     for (int i = 0; i < kWidth; ++i) {
                       const float distance = values[i] - pivot[i];
                       sums.of[kSum][i] += distance;
                       sums.of[kSumOfSquares][i] += distance * distance;
                     }
                   });
    return sums;
  }

  __device__ __forceinline__ void use_batch_statistics(const float* parts) {
    const Wide origin = pivot();
    Sums sums = gridDim.y == 1 ? sum_moments(origin) : strip.template load_parts<kMoments>(parts);
    strip.add_across_block(sums);
    const BatchNorm& norm = pointwise.chain.norm;
    const std::int64_t count = pointwise.chain.positions;
#pragma unroll
    for (int i = 0; i < kWidth; ++i) {
      const ChannelStatistics batch =
          channel_statistics(origin[i], sums.of[kSum][i], sums.of[kSumOfSquares][i], count);
      links.mean[i] = batch.mean;
      links.inverse_spread[i] = inverse_deviation(batch.variance);
      if (!strip.leads()) continue;
      const int channel = strip.channel(i);
      norm.batch_mean[channel] = links.mean[i];
      norm.batch_inverse_deviation[channel] = links.inverse_spread[i];
      track_statistics(batch, count, norm.running_mean[channel], norm.running_variance[channel]);
    }
  }
};

template <class Values>
__global__ void __launch_bounds__(kStripThreads, 1)
    sum_moments_in_parts(PointwiseForward pointwise, float* parts) {
  const ForwardThread<Values> thread(pointwise);
  auto sums = thread.sum_moments(thread.pivot());
  thread.strip.add_across_block(sums);
  thread.strip.store_part(sums, parts);
}

template <class Values>
__global__ void __launch_bounds__(kStripThreads, 1)
    apply_chain(PointwiseForward pointwise, const float* parts) {
  ForwardThread<Values> thread(pointwise);
  if (pointwise.chain.norm.batch_mean != nullptr) thread.use_batch_statistics(parts);
  const auto& links = thread.links;
  thread.strip.for_each(
      [&](std::int64_t at) { return thread.load(at); },
      [&](std::int64_t at, Values input) {
        const auto normed = links.rescale(links.normalize(thread.norm_input(input)));
        const auto activated = activations(pointwise.chain.after, pointwise.chain.leak, normed);
        store(pointwise.output.as<Values>()[at], links.drop_out(activated, at));
      });
}

}  // namespace

void enqueue(Queue& queue, const PointwiseForward& pointwise) {
  const Pointwise& chain = pointwise.chain;
  const bool sums = chain.norm.batch_mean != nullptr;
  with_pack(pointwise.input.format, chain.channels, [&]<class Values>(Values /*pack*/) {
    const StripGrid grid(chain, Values::kWidth, sums, queue.multiprocessors());
    float* parts = nullptr;
    if (sums && grid.parts() > 1) {
      parts = queue.scratch(grid.parts() * kMoments * chain.channels);
      launch(queue, sum_moments_in_parts<Values>, grid.blocks, grid.threads, pointwise, parts);
    }
    launch(queue, apply_chain<Values>, grid.blocks, grid.threads, pointwise, parts);
  });
}

}  // namespace digitlab::cuda
