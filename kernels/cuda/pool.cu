// Pooling. A thread takes one window, in a pack of neighbouring channels.
//
// Backwards, an average hands its gradient to the whole window in equal shares. A maximum hands
// all of it to the input that won, since a small change to any other leaves the output as it was.

#include "kernels/cuda/enqueue.hpp"
#include "kernels/cuda/simt/launch.cuh"
#include "kernels/cuda/simt/pack.cuh"

namespace digitlab::cuda {
namespace {

// This thread's window, in a grid of `windows` over each sample. Indices count packs.
template <class Values>
class PoolWindow {
 public:
  static constexpr int kWidth = Values::kWidth;

  struct Pooled {
    Floats<kWidth> values;
    int winners[kWidth];  // of a maximum: its place in the window, in reading order
  };

  __device__ __forceinline__ PoolWindow(const Window& window, Shape windows)
      : window_(window), packs_(windows.channels / kWidth), pack_(thread_number() % packs_) {
    const int number = thread_number() / packs_;
    sample_ = number / windows.pixels();
    y_ = number / windows.width % windows.height;
    x_ = number % windows.width;
  }

  __device__ __forceinline__ int sample() const { return sample_; }
  __device__ __forceinline__ bool has_output() const {
    return y_ < window_.output.height && x_ < window_.output.width;
  }
  __device__ __forceinline__ std::int64_t output() const { return index(window_.output, y_, x_); }
  __device__ __forceinline__ float share() const {
    return 1.0f / static_cast<float>(window_.size * window_.size);
  }

  // Calls `use(place in the window, index in the input)`.
  template <class Use>
  __device__ __forceinline__ void for_each_input(Use use) const {
    const int size = window_.size;
    const int height = at_most(size, window_.input.height - y_ * size);
    const int width = at_most(size, window_.input.width - x_ * size);
#pragma unroll 1
    for (int down = 0; down < height; ++down) {
#pragma unroll 2
      for (int across = 0; across < width; ++across) {
        use(down * size + across, index(window_.input, y_ * size + down, x_ * size + across));
      }
    }
  }

  __device__ __forceinline__ Pooled pool(PoolKind kind, const Values* input) const {
    Pooled pooled{};
    for_each_input([&](int place, std::int64_t at) {
      const Floats<kWidth> values = widen(input[at]);
      for (int i = 0; i < kWidth; ++i) {
        if (kind == PoolKind::average) {
          pooled.values[i] += values[i] * share();
        } else if (place == 0 || values[i] > pooled.values[i] || std::isnan(values[i])) {
          pooled.values[i] = values[i];
          pooled.winners[i] = place;
        }
      }
    });
    return pooled;
  }

 private:
  __device__ __forceinline__ std::int64_t index(Shape shape, int y, int x) const {
    return std::int64_t{(sample_ * shape.height + y) * shape.width + x} * packs_ + pack_;
  }

  Window window_;
  int packs_;
  int pack_;
  int sample_;
  int y_;
  int x_;
};

template <class Values>
__global__ void pool_forward(PoolForward pool) {
  const PoolWindow<Values> window(pool.window, pool.window.output);
  if (window.sample() >= pool.rows) return;
  store(pool.output.as<Values>()[window.output()],
        window.pool(pool.kind, pool.input.as<Values>()).values);
}

// `windows` includes the cut-off ones at the far edges, whose inputs get zeros.
template <class Values>
__global__ void pool_backward(PoolBackward pool, Shape windows) {
  const PoolWindow<Values> window(pool.window, windows);
  if (window.sample() >= pool.rows) return;
  Floats<Values::kWidth> arriving{};
  typename PoolWindow<Values>::Pooled pooled{};
  if (window.has_output()) {
    arriving = widen(pool.output_gradient.as<Values>()[window.output()]);
    // Finding the winners again is cheaper than having stored them.
    if (pool.kind == PoolKind::maximum) pooled = window.pool(pool.kind, pool.input.as<Values>());
  }
  window.for_each_input([&](int place, std::int64_t at) {
    Floats<Values::kWidth> gradient{};
    for (int i = 0; i < Values::kWidth; ++i) {
      if (pool.kind == PoolKind::average) {
        gradient[i] = arriving[i] * window.share();
      } else if (place == pooled.winners[i]) {
        gradient[i] = arriving[i];
      }
    }
    store(pool.input_gradient.as<Values>()[at], gradient);
  });
}

}  // namespace

void enqueue(Queue& queue, const PoolForward& pool) {
  const Shape& windows = pool.window.output;
  with_pack(pool.input.format, windows.channels, [&]<class Values>(Values /*pack*/) {
    launch_threads(queue, pool_forward<Values>,
                   std::int64_t{pool.rows} * windows.size() / Values::kWidth, pool);
  });
}

void enqueue(Queue& queue, const PoolBackward& pool) {
  const Shape& input = pool.window.input;
  const int size = pool.window.size;
  const Shape windows{ceil_div(input.height, size), ceil_div(input.width, size), input.channels};
  with_pack(pool.input_gradient.format, windows.channels, [&]<class Values>(Values /*pack*/) {
    launch_threads(queue, pool_backward<Values>,
                   std::int64_t{pool.rows} * windows.size() / Values::kWidth, pool, windows);
  });
}

}  // namespace digitlab::cuda
