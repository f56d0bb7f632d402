// Pooling. The inner loops run along the channels, which lie side by side.

#include <cstring>

#include "kernels/cpu/elements.hpp"
#include "kernels/cpu/tasks.hpp"
#include "kernels/cpu/threads.hpp"

namespace digitlab::cpu {
namespace {

PoolArea area_of(const Window& window, int pixel) {
  return {window, pixel / window.output.width, pixel % window.output.width};
}

// Calls body(offset in the sample) for each pixel of the area, in reading order.
template <class Body>
void for_each_tap(const Window& window, const PoolArea& area, const Body& body) {
  for (int y = area.rows.first; y < area.rows.end; ++y) {
    for (int x = area.columns.first; x < area.columns.end; ++x) {
      body((y * window.input.width + x) * window.input.channels);
    }
  }
}

template <class Element>
void pool_pixel(PoolKind kind, const Window& window, const Element* sample, const PoolArea& area,
                float* __restrict pooled) {
  const int channels = window.input.channels;
  const float share = area.share(kind, window);
  std::fill_n(pooled, channels, kind == PoolKind::maximum ? -INFINITY : 0.0f);
  for_each_tap(window, area, [&](int tap) {
    for (int c = 0; c < channels; ++c) {
      const float value = widen(sample[tap + c]);
      pooled[c] =
          kind == PoolKind::maximum ? at_least(value, pooled[c]) : pooled[c] + share * value;
    }
  });
}

// Calls give(offset in the sample, gradient) for each input of each window. The first maximum takes
// the gradient out of `gradients`, and leaves zero behind.
template <class Element, class Give>
void spread(const PoolBackward& pool, const Element* sample, float* __restrict gradients,
            float* __restrict maxima, const Give& give) {
  const Window& window = pool.window;
  const int channels = window.input.channels;
  for (int pixel = 0; pixel < window.output.pixels(); ++pixel, gradients += channels) {
    const PoolArea area = area_of(window, pixel);
    if (pool.kind != PoolKind::maximum) {
      const float share = area.share(pool.kind, window);
      for_each_tap(window, area, [&](int tap) {
        for (int c = 0; c < channels; ++c) give(tap + c, share * gradients[c]);
      });
      continue;
    }
    pool_pixel(pool.kind, window, sample, area, maxima);
    for_each_tap(window, area, [&](int tap) {
#pragma omp simd
      for (int c = 0; c < channels; ++c) {
        const float gradient = gradients[c];
        const float taken = widen(sample[tap + c]) == maxima[c] ? gradient : 0.0f;
        give(tap + c, taken);
        gradients[c] = gradient - taken;
      }
    });
  }
}

struct Scratch {
  Floats gradients;
  Floats maxima;
  Floats sums;  // where windows overlap, their gradients are added up before they are rounded
};

template <class Element>
void backward_sample(const PoolBackward& pool, const Element* input, std::int64_t row,
                     Scratch& scratch) {
  const Window& window = pool.window;
  const int size = window.input.size();
  float* gradients = scratch.gradients.data();
  load(pool.output_gradient, row * window.output.size(), window.output.size(), gradients);
  if (!tiles_input(window)) {
    float* sums = scratch.sums.data();
    std::fill_n(sums, size, 0.0f);
    spread(pool, input + row * size, gradients, scratch.maxima.data(),
           [sums](int at, float gradient) { sums[at] += gradient; });
    store(sums, size, pool.input_gradient, row * size);
    return;
  }
  Element* output = pool.input_gradient.as<Element>() + row * size;
  const bool has_leftovers = window.output.size() * window.size * window.size < size;
  if (has_leftovers) std::memset(output, 0, size * sizeof(Element));
  spread(pool, input + row * size, gradients, scratch.maxima.data(),
         [output](int at, float gradient) { output[at] = narrow<Element>(gradient); });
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
            pool_pixel(pool.kind, pool.window, input + row * pool.window.input.size(),
                       area_of(pool.window, pixel), pooled + pixel * shape.channels);
          }
        });
        store(pooled, shape.size(), pool.output, row * shape.size());
      }
    });
  };
}

Task prepare(const PoolBackward& pool) {
  const Window& window = pool.window;
  const Shares shares(pool.rows, window.input.size());
  const Scratch blank{Floats(window.output.size()), Floats(window.output.channels),
                      Floats(tiles_input(window) ? 0 : window.input.size())};
  return [=, scratch = std::vector(shares.parts(), blank)]() mutable {
    shares.run([&](int part, std::int64_t first, std::int64_t end) {
      with_elements(pool.input, [&](const auto* input) {
        for (std::int64_t row = first; row < end; ++row) {
          backward_sample(pool, input, row, scratch[part]);
        }
      });
    });
  };
}

}  // namespace digitlab::cpu
