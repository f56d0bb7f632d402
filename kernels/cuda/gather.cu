// The first kernel of a step. Each block fills one row of the batch from the data set, which stays
// on the GPU. There is no shuffled copy and no augmented copy: both are worked out on the way.

#include "kernels/cuda/enqueue.hpp"
#include "kernels/cuda/simt/launch.cuh"
#include "kernels/cuda/simt/pack.cuh"
#include "kernels/cuda/simt/warp.cuh"

namespace digitlab::cuda {
namespace {

// The random choices for one row, which one thread makes for the whole block.
struct Draw {
  int sample;
  Distortion distortion;
  RandomStream noise;
};

__device__ __forceinline__ void draw_row(const Gather& gather, int row, Draw& draw) {
  const std::int64_t step = gather.clock->next;
  if (row == 0) gather.clock->step = step;
  draw.sample = gather.sample_at(step, row);
  draw.noise = gather.noise_at(step, row);
  if (gather.augmentation.warps()) {
    draw.distortion = Distortion(gather.augmentation, gather.shape, gather.seed, step, row);
  }
  if (gather.labels != nullptr) gather.output_labels[row] = gather.labels[draw.sample];
}

// Works backwards from the output pixel, so that every pixel gets exactly one value.
template <class Stored>
__device__ __forceinline__ float warped(const Stored* sample, Shape shape,
                                        const Distortion& distortion, int element) {
  const int channel = element % shape.channels;
  const int x = element / shape.channels % shape.width;
  const int y = element / shape.channels / shape.width;
  Point source = distortion.affine_source(x, y);
  if (distortion.is_elastic()) {
    const Point offset = distortion.elastic_offset(x, y);
    source = {source.x + offset.x, source.y + offset.y};
  }
  return distortion.sample(source, [&](int column, int row) {
    if (column < 0 || column >= shape.width || row < 0 || row >= shape.height) return 0.0f;
    return static_cast<float>(sample[(row * shape.width + column) * shape.channels + channel]);
  });
}

template <class Stored, class Element>
__global__ void __launch_bounds__(kBlockThreads) gather_rows(Gather gather) {
  Draw& draw = shared_memory<Draw>();
  if (threadIdx.x == 0) draw_row(gather, blockIdx.x, draw);
  __syncthreads();

  const int size = gather.shape.size();
  const Stored* sample = gather.samples.as<Stored>() + std::int64_t{draw.sample} * size;
  Element* output = gather.output.as<Element>() + std::int64_t{blockIdx.x} * size;
  const auto fill = [&](auto value_at) {
    constexpr int kAtOnce = 4;  // loads that wait for memory together
    for (int first = threadIdx.x; first < size; first += kAtOnce * kBlockThreads) {
      float values[kAtOnce];
#pragma unroll
      for (int i = 0; i < kAtOnce; ++i)
        values[i] = value_at(at_most(first + i * kBlockThreads, size - 1));
#pragma unroll
      for (int i = 0; i < kAtOnce; ++i) {
        const int element = first + i * kBlockThreads;
        if (element < size) store(output[element], gather.finish(values[i], draw.noise, element));
      }
    }
  };
  if (gather.augmentation.warps()) {
    fill([&](int element) { return warped(sample, gather.shape, draw.distortion, element); });
  } else {
    fill([&](int element) { return static_cast<float>(sample[element]); });
  }
}

}  // namespace

void enqueue(Queue& queue, const Gather& gather) {
  const int threads = at_most(round_up(gather.shape.size(), kWarpSize), kBlockThreads);
  with_element(gather.output.format, [&]<class Element>(Element /*element*/) {
    const bool bytes = gather.samples.format == Format::u8;
    launch(queue, bytes ? &gather_rows<std::uint8_t, Element> : &gather_rows<float, Element>,
           gather.rows, threads, gather);
  });
}

}  // namespace digitlab::cuda
