// Pooling. The inner loops run along the channels, which lie side by side.

#include <cstring>

#include "kernels/cpu/elements.hpp"
#include "kernels/cpu/tasks.hpp"
#include "kernels/cpu/threads.hpp"

namespace digitlab::cpu {
namespace {

// Calls body(offset) for each pixel under the window of an output pixel, in reading order.
template <class Body>
void for_each_tap(const Window& window, std::int64_t row, int pixel, const Body& body) {
  const int top = pixel / window.output.width * window.size;
  const int left = pixel % window.output.width * window.size;
  for (int y = top; y < top + window.size; ++y) {
    for (int x = left; x < left + window.size; ++x) {
      body(row * window.input.size() + (y * window.input.width + x) * window.input.channels);
    }
  }
}

template <class Element>
void pool_pixel(PoolKind kind, const Window& window, const Element* input, std::int64_t row,
                int pixel, float* __restrict pooled) {
  const int channels = window.input.channels;
  const float share = 1.0f / static_cast<float>(window.size * window.size);
  std::fill_n(pooled, channels, kind == PoolKind::maximum ? -INFINITY : 0.0f);
  for_each_tap(window, row, pixel, [&](std::int64_t tap) {
    for (int c = 0; c < channels; ++c) {
      const float value = widen(input[tap + c]);
      pooled[c] =
          kind == PoolKind::maximum ? at_least(value, pooled[c]) : pooled[c] + share * value;
    }
  });
}

// `gradients` starts as the output pixel's. The first maximum takes it, and leaves zero behind.
template <class Element>
void spread_pixel(const PoolBackward& pool, const Element* input, std::int64_t row, int pixel,
                  float* __restrict gradients, float* __restrict maxima) {
  const int channels = pool.window.input.channels;
  auto* output = pool.input_gradient.as<Element>();
  if (pool.kind == PoolKind::average) {
    const float share = 1.0f / static_cast<float>(pool.window.size * pool.window.size);
    for_each_tap(pool.window, row, pixel, [&](std::int64_t tap) {
      for (int c = 0; c < channels; ++c) output[tap + c] = narrow<Element>(share * gradients[c]);
    });
    return;
  }
  pool_pixel(pool.kind, pool.window, input, row, pixel, maxima);
  for_each_tap(pool.window, row, pixel, [&](std::int64_t tap) {
#pragma omp simd
    for (int c = 0; c < channels; ++c) {
      const float gradient = gradients[c];
      const float taken = widen(input[tap + c]) == maxima[c] ? gradient : 0.0f;
      output[tap + c] = narrow<Element>(taken);
      gradients[c] = gradient - taken;
    }
  });
}

}  // namespace

Task prepare(const PoolForward& pool) {
  const Shape shape = pool.window.output;
  const Shares shares(pool.rows, pool.window.input.size());
  return [=, buffers = std::vector(shares.parts(), Floats(shape.size()))]() mutable {
    shares.run([&](int part, std::int64_t first, std::int64_t end) {
      float* pooled = buffers[part].data();
      for (std::int64_t row = first; row < end; ++row) {
        with_elements(pool.input, [&](const auto* input) {
          for (int pixel = 0; pixel < shape.pixels(); ++pixel) {
            pool_pixel(pool.kind, pool.window, input, row, pixel, pooled + pixel * shape.channels);
          }
        });
        store(pooled, shape.size(), pool.output, row * shape.size());
      }
    });
  };
}

Task prepare(const PoolBackward& pool) {
  const Shape shape = pool.window.output;
  const int input_size = pool.window.input.size();
  const bool has_leftovers = shape.size() * pool.window.size * pool.window.size < input_size;
  const Shares shares(pool.rows, input_size);
  return [=, gradients = std::vector(shares.parts(), Floats(shape.size())),
          maxima = std::vector(shares.parts(), Floats(shape.channels))]() mutable {
    shares.run([&](int part, std::int64_t first, std::int64_t end) {
      for (std::int64_t row = first; row < end; ++row) {
        if (has_leftovers) {
          std::memset(pool.input_gradient.from(row * input_size).data, 0,
                      input_size * size_of(pool.input.format));
        }
        load(pool.output_gradient, row * shape.size(), shape.size(), gradients[part].data());
        with_elements(pool.input, [&](const auto* input) {
          for (int pixel = 0; pixel < shape.pixels(); ++pixel) {
            spread_pixel(pool, input, row, pixel, &gradients[part][pixel * shape.channels],
                         maxima[part].data());
          }
        });
      }
    });
  };
}

}  // namespace digitlab::cpu
