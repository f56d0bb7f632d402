// Convolution in true fp32, which tensor cores cannot do. The matrix of patches is written out
// ("im2col"), and each pass is then one product for cuBLAS:
//
//   output          = patches * filters^T
//   filter gradient = output gradient^T * patches
//   patch gradient  = output gradient * filters, which is then folded back onto the input

#include "kernels/cuda/enqueue.hpp"
#include "kernels/cuda/patches.cuh"
#include "kernels/cuda/simt/launch.cuh"
#include "kernels/cuda/simt/pack.cuh"

namespace digitlab::cuda {
namespace {

template <class Values>
__global__ void unfold(Patches<float> patches, Values* matrix) {
  const int packs = patches.columns / Values::kWidth;
  const std::int64_t index = thread_number();
  if (index >= std::int64_t{patches.rows} * packs) return;
  const Place place = patches.find(index / packs, index % packs * Values::kWidth);
  Values values{};
  if (!place.is_zero) values = *reinterpret_cast<const Values*>(patches.values + place.offset);
  matrix[index] = values;
}

// A pixel was copied into several patches, so its gradient is the sum of theirs. Each thread
// collects for its own pixel, and no two write to one place.
template <class Values>
__global__ void fold(Window window, int samples, const Values* matrix, Values* input_gradient) {
  const Shape& input = window.input;
  const int packs = input.channels / Values::kWidth;
  const std::int64_t index = thread_number();
  const int pixel = index / packs;
  const int sample = pixel / input.pixels();
  if (sample >= samples) return;
  const int y = pixel / input.width % input.height + window.padding;
  const int x = pixel % input.width + window.padding;
  Values sum{};
  for (int down = y % window.stride; down <= at_most(y, window.size - 1); down += window.stride) {
    for (int across = x % window.stride; across <= at_most(x, window.size - 1);
         across += window.stride) {
      const int output_y = (y - down) / window.stride;
      const int output_x = (x - across) / window.stride;
      if (output_y >= window.output.height || output_x >= window.output.width) continue;
      const std::int64_t row =
          (sample * window.output.height + output_y) * window.output.width + output_x;
      const std::int64_t tap = (row * window.size + down) * window.size + across;
      const Values term = matrix[tap * packs + index % packs];
      for (int i = 0; i < Values::kWidth; ++i) sum[i] += term[i];
    }
  }
  input_gradient[index] = sum;
}

// Some of a batch's samples, with room for their patches.
struct Group {
  int samples;
  int positions;
  std::size_t first_input;
  std::size_t first_output;
  View matrix;
};

// The patches are size^2 times as large as the input, so a large batch goes a group at a time.
template <class Body>
void for_each_group(Queue& queue, const Window& window, int rows, Body body) {
  constexpr std::size_t kFloatsEachMultiprocessor = 1 << 18;
  const std::size_t sample_floats = std::size_t{1} * window.output.pixels() * window.taps();
  const std::size_t fitting = kFloatsEachMultiprocessor * queue.multiprocessors() / sample_floats;
  const int most = at_most<std::size_t>(at_least<std::size_t>(fitting, 1), rows);
  const View matrix{queue.scratch(most * sample_floats)};
  for (int first = 0; first < rows; first += most) {
    const int samples = at_most(most, rows - first);
    const std::size_t skipped = first;
    body(Group{samples, samples * window.output.pixels(), skipped * window.input.size(),
               skipped * window.output.size(), matrix});
  }
}

void enqueue_unfold(Queue& queue, const Window& window, View input, const Group& group) {
  const Patches patches(input.from(group.first_input).as<const float>(), group.samples, window);
  with_pack_of<float>(window.input.channels, [&]<class Values>(Values /*pack*/) {
    launch_threads(queue, unfold<Values>,
                   std::int64_t{patches.rows} * patches.columns / Values::kWidth, patches,
                   group.matrix.as<Values>());
  });
}

}  // namespace

void enqueue_im2col(Queue& queue, const ConvolutionForward& convolution) {
  const Window& window = convolution.window;
  for_each_group(queue, window, convolution.rows, [&](const Group& group) {
    enqueue_unfold(queue, window, convolution.input, group);
    queue.multiply({.rows = group.positions,
                    .columns = window.output.channels,
                    .depth = window.taps(),
                    .left = {group.matrix},
                    .right = {convolution.filters, true},
                    .output = convolution.output.from(group.first_output)});
  });
}

void enqueue_im2col(Queue& queue, const ConvolutionFilterGradient& convolution) {
  const Window& window = convolution.window;
  for_each_group(queue, window, convolution.rows, [&](const Group& group) {
    enqueue_unfold(queue, window, convolution.input, group);
    queue.multiply({.rows = window.output.channels,
                    .columns = window.taps(),
                    .depth = group.positions,
                    .left = {convolution.output_gradient.from(group.first_output), true},
                    .right = {group.matrix},
                    .output = {convolution.filter_gradient},
                    .beta = group.first_input == 0 ? 0.0f : 1.0f});
  });
}

void enqueue_im2col(Queue& queue, const ConvolutionInputGradient& convolution) {
  const Window& window = convolution.window;
  for_each_group(queue, window, convolution.rows, [&](const Group& group) {
    queue.multiply({.rows = group.positions,
                    .columns = window.taps(),
                    .depth = window.output.channels,
                    .left = {convolution.output_gradient.from(group.first_output)},
                    .right = {convolution.filters},
                    .output = group.matrix});
    const View gradient = convolution.input_gradient.from(group.first_input);
    with_pack_of<float>(window.input.channels, [&]<class Values>(Values /*pack*/) {
      launch_threads(queue, fold<Values>,
                     std::int64_t{group.samples} * window.input.size() / Values::kWidth, window,
                     group.samples, group.matrix.as<Values>(), gradient.as<Values>());
    });
  });
}

}  // namespace digitlab::cuda
