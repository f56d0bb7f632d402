#pragma once

#include <algorithm>
#include <numeric>

#include "kernels/cpu/elements.hpp"
#include "kernels/cpu/threads.hpp"
#include "kernels/operations.hpp"

// A pointwise chain runs over tiles of a few whole positions. Per-channel numbers are repeated to a
// tile's length, which makes each pass one flat loop whatever the number of channels. A part that
// the chain lacks gets numbers that change nothing.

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

  // A tile's worth of floats, or that for each thread. A gap after each thread's keeps one core's
  // prefetcher from taking the lines that the next is writing.
  Floats buffer(float value) const {
    Floats values(length_, value);
    return values;
  }
  std::vector<Floats> buffers(float value) const {
    constexpr int kGap = 1024;
    return std::vector(parts(), Floats(length_ + kGap, value));
  }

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
      std::fill_n(sum.begin(), length_, 0.0f);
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

// One element's view of a chain's numbers. The activations are types, so that with_chain can make
// them compile-time constants.
template <class Before, class After>
struct ChainView {
  Before before;
  After after;
  float leak;
  const float* bias;
  const float* mean;
  const float* inverse_deviation;
  const float* gain;
  const float* offset;

  float norm_input(int i, float input) const { return activate(before, input + bias[i], leak); }
  float normalized(int i, float input) const {
    return (norm_input(i, input) - mean[i]) * inverse_deviation[i];
  }
  float norm_output(int i, float normalized) const { return normalized * gain[i] + offset[i]; }
};

// What the forward and the backward pass of a chain share.
class TiledChain {
 public:
  explicit TiledChain(const Pointwise& chain) : chain_(chain) {}

  const Tiling& tiling() const { return tiling_; }

  // These bring the repeated numbers up to date.
  void read_bias();
  void read_norm();

  // What dropout multiplies the tile's elements by.
  const float* dropout_factors(int part, Tile tile);

  // Calls body(view, elements), with the tensor's elements as a pointer to their own type. It
  // specialises for one activation: a chain with two is rare, and is left to the switch.
  template <class Body>
  void with_view(View tensor, const Body& body) const {
    using enum ActivationKind;
    constexpr std::integral_constant<ActivationKind, identity> kNone;
    with_elements(tensor, [&](const auto* elements) {
      const auto call = [&](auto before, auto after) {
        body(ChainView{before, after, chain_.leak, bias_.data(), mean_.data(),
                       inverse_deviation_.data(), gain_.data(), offset_.data()},
             elements);
      };
      if (chain_.after == identity) {
        with_constant<identity, relu, leaky_relu, sigmoid, tanh, gelu>(
            chain_.before, [&](auto kind) { call(kind, kNone); });
      } else if (chain_.before == identity) {
        with_constant<relu, leaky_relu, sigmoid, tanh, gelu>(chain_.after,
                                                             [&](auto kind) { call(kNone, kind); });
      } else {
        call(chain_.before, chain_.after);
      }
    });
  }

 private:
  Pointwise chain_;
  Tiling tiling_{chain_};
  Floats bias_ = tiling_.buffer(0.0f);
  Floats mean_ = tiling_.buffer(0.0f);
  Floats inverse_deviation_ = tiling_.buffer(1.0f);
  Floats gain_ = tiling_.buffer(1.0f);
  Floats offset_ = tiling_.buffer(0.0f);
  std::vector<Floats> factors_ = tiling_.buffers(1.0f);
};

}  // namespace digitlab::cpu
