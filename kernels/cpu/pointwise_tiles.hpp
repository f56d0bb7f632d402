#pragma once

#include <algorithm>
#include <numeric>

#include "kernels/cpu/elements.hpp"
#include "kernels/cpu/threads.hpp"
#include "kernels/operations.hpp"

// A pointwise chain runs over tiles of a few whole positions. A tile stays in the first-level cache
// while each part of the chain sweeps it, so the tensor itself is read once a pass. Per-channel
// numbers are repeated to a tile's length, which makes every sweep one flat loop whatever the
// number of channels.

namespace digitlab::cpu {

struct Tile {
  std::int64_t first;  // element of the tensor
  int count;
};

class Tiling {
 public:
  explicit Tiling(const Pointwise& chain)
      : channels_(chain.channels),
        elements_(chain.positions * chain.channels),
        length_(length_for(chain)),
        shares_(ceil_div<std::int64_t>(elements_, length_), length_) {}

  int length() const { return length_; }
  int parts() const { return shares_.parts(); }

  // A tile's worth of floats, or that for each thread.
  Floats buffer() const { return Floats(length_); }
  std::vector<Floats> buffers() const { return std::vector(parts(), buffer()); }

  // Calls body(part, tile) for each tile; a part's tiles in order.
  template <class Body>
  void run(const Body& body) const {
    shares_.run([&](int part, std::int64_t first, std::int64_t end) {
      for (std::int64_t at = first * length_; at < end * length_; at += length_) {
        body(part, Tile{at, static_cast<int>(std::min<std::int64_t>(length_, elements_ - at))});
      }
    });
  }

  // Fills `repeated` with value(channel) for each element of a tile.
  template <class Value>
  void repeat(Floats& repeated, const Value& value) const {
    for (int channel = 0; channel < channels_; ++channel) repeated[channel] = value(channel);
    for (int done = channels_; done < length_; done *= 2) {
      std::copy_n(repeated.begin(), std::min(done, length_ - done), repeated.begin() + done);
    }
  }

  // Adds up the threads' tile-long sums for each channel, and clears them for the next step.
  void collect(std::vector<Floats>& sums, float* __restrict totals) const {
    std::fill_n(totals, channels_, 0.0f);
    for (Floats& sum : sums) {
      for (int at = 0; at < length_; at += channels_) {
        for (int channel = 0; channel < channels_; ++channel) totals[channel] += sum[at + channel];
      }
      std::ranges::fill(sum, 0.0f);
    }
  }

 private:
  static int length_for(const Pointwise& chain) {
    constexpr int kAim = 512;
    const int whole_vectors = std::lcm(chain.channels, 2 * kFloatsPerLine);
    const int unit = whole_vectors <= 2 * kAim ? whole_vectors : chain.channels;
    return std::min<std::int64_t>(std::max(kAim / unit, 1) * unit,
                                  chain.positions * chain.channels);
  }

  int channels_;
  std::int64_t elements_;
  int length_;
  Shares shares_;
};

// Calls body(kind) with a compile-time kind, unless it is the identity.
template <class Body>
void with_activation(ActivationKind kind, const Body& body) {
  using enum ActivationKind;
  with_constant<relu, leaky_relu, sigmoid, tanh, gelu>(kind, body);
}

inline void activate_tile(ActivationKind kind, int count, float* values) {
  with_activation(kind, [=](auto constant) {
    for (int i = 0; i < count; ++i) values[i] = activate(constant, values[i]);
  });
}

inline void load_with_bias(View input, const Floats& repeated_bias, Tile tile,
                           float* __restrict values) {
  with_elements(input, [=, bias = repeated_bias.data()](const auto* elements) {
    for (int i = 0; i < tile.count; ++i) values[i] = widen(elements[tile.first + i]) + bias[i];
  });
}

// The forward and the backward pass draw the same factors.
inline void drop_out(const Dropout dropout, Tile tile, float* values) {
  if (dropout.rate == 0.0f) return;
  const RandomStream random(dropout.seed, Purpose::dropout, dropout.clock->step, dropout.layer);
  const auto first = static_cast<std::uint32_t>(tile.first);
  for (int i = 0; i < tile.count; ++i) values[i] *= dropout_factor(random, first + i, dropout.rate);
}

// A chain's per-channel numbers, repeated to a tile's length. Those it lacks change nothing.
struct RepeatedNumbers {
  explicit RepeatedNumbers(const Tiling& tiling)
      : bias(tiling.buffer()), mean(bias), inverse_deviation(tiling.length(), 1.0f), gain(inverse_deviation), offset(bias) {}

  void read_bias(const Tiling& tiling, const Pointwise& chain);
  void read_norm(const Tiling& tiling, const BatchNorm& norm);

  Floats bias;
  Floats mean;
  Floats inverse_deviation;
  Floats gain;
  Floats offset;
};

}  // namespace digitlab::cpu
