#pragma once

#include "kernels/cuda/simt/load_ahead.cuh"
#include "kernels/cuda/simt/pack.cuh"
#include "kernels/operations.hpp"

// One row of a batch, straight from the data set, which stays on the GPU. There is no shuffled copy
// and no augmented copy: both are worked out on the way.

namespace digitlab::cuda {

// The random choices for one row, which one thread makes for all that fill it.
struct Draw {
  int sample;
  Distortion distortion;
  RandomStream noise;
};

__device__ __forceinline__ void draw_row(const Gather& gather, std::int64_t step, int row,
                                         Draw& draw) {
  if (row == 0) gather.clock->step = step;
  draw.sample = gather.sample_at(step, row);
  draw.noise = gather.noise_at(step, row);
  if (gather.augmentation.warps()) {
    draw.distortion = Distortion(gather.augmentation, gather.shape, gather.seed, step, row);
  }
}

// Works backwards from the output pixel, so that every pixel gets exactly one value.
template <class Stored>
__device__ __forceinline__ float warped(Stored stored, Shape shape, const Distortion& distortion,
                                        int element) {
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
    return stored((row * shape.width + column) * shape.channels + channel);
  });
}

// The part of `thread`, one of `threads`, in filling the row.
template <class Element>
__device__ __forceinline__ void fill_row(const Gather& gather, const Draw& draw, int thread,
                                         int threads, Element* output) {
  const int size = gather.shape.size();
  const std::int64_t start = std::int64_t{draw.sample} * size;
  const bool bytes = gather.samples.format == Format::u8;
  const auto stored = [&](int element) {
    return bytes ? static_cast<float>(gather.samples.as<std::uint8_t>()[start + element])
                 : gather.samples.as<float>()[start + element];
  };
  const auto put = [&](int element, float value) {
    store(output[element], gather.finish(value, draw.noise, element));
  };

  using Bytes = Pack<std::uint8_t, 8>;
  if (gather.augmentation.warps()) {
    const auto load = [&](int at) { return warped(stored, gather.shape, draw.distortion, at); };
    load_ahead(thread, size, threads, load, put);
  } else if (bytes && size % Bytes::kWidth == 0) {
    const auto* packs = reinterpret_cast<const Bytes*>(gather.samples.as<std::uint8_t>() + start);
    const auto load = [&](int at) { return packs[at]; };
    load_ahead(thread, size / Bytes::kWidth, threads, load, [&](int at, Bytes pack) {
#pragma unroll
      for (int i = 0; i < Bytes::kWidth; ++i) put(at * Bytes::kWidth + i, pack[i]);
    });
  } else {
    load_ahead(thread, size, threads, stored, put);
  }
}

}  // namespace digitlab::cuda
