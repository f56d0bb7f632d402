// The filter gradient: for each input under the window and each filter, the sum over all samples
// and output pixels of that input times the output's gradient.
//
// A tile's rows are inputs under the window, its columns filters, and its terms output pixels. In
// bf16 a word pairs two samples, which takes only an interleaving of their tensors. Each thread
// sums its own samples, a chunk that fits the cache at a time.

#include <map>

#include "kernels/cpu/convolution.hpp"
#include "kernels/cpu/direct/tile.hpp"
#include "kernels/cpu/elements.hpp"
#include "kernels/cpu/threads.hpp"

namespace digitlab::cpu {
namespace {

// The input with its padding made real.
Shape framed_shape(const Window& window) {
  const auto length = [&](int input, int output) {
    return std::max(window.padding + input, (output - 1) * window.stride + window.size);
  };
  return {length(window.input.height, window.output.height),
          length(window.input.width, window.output.width), window.input.channels};
}

class FilterGradientTask {
 public:
  explicit FilterGradientTask(const ConvolutionFilterGradient& convolution)
      : convolution_(convolution) {
    std::map<std::pair<int, int>, int> lists;
    const int channels = window_.input.channels;
    for (int first = 0; first < window_.taps(); first += kernel_.rows) {
      const int last = std::min(first + kernel_.rows, window_.taps()) - 1;
      const auto [list, is_new] =
          lists.try_emplace({first / channels, last / channels}, lists.size());
      if (is_new) terms_.push_back(terms_for(first / channels, last / channels));
      RowTile& tile = row_tiles_.emplace_back(RowTile{.terms = list->second});
      const int run = window_.size * channels;
      for (int r = 0; r < kernel_.rows; ++r) {
        const int input = std::min(first + r, last);
        tile.offsets[r] = input / run * framed_.width * channels + input % run;
      }
    }
  }

  void operator()() {
    shares_.run([this](int part, int first, int end) {
      for (int group = first; group < end; group += chunk_) {
        const int groups = std::min(chunk_, end - group);
        for (int slot = 0; slot < groups; ++slot) stage(scratch_[part], group + slot, slot);
        add_chunk(scratch_[part], groups, group > first);
      }
    });
    collecting_.run([this](int /*part*/, int first, int end) {
      for (int item = first; item < end; ++item) collect(item);
    });
  }

 private:
  struct RowTile {
    std::int32_t offsets[kMostTileRows] = {};
    int terms = 0;
  };

  struct Scratch {
    Floats inputs;     // [chunk][framed input]
    Floats gradients;  // [panel][chunk][output pixel][filter of the panel]
    Floats sums;       // [panel][input under the window][filter of the panel]
  };

  // The chunk's output pixels for which any tap of the range meets more than padding.
  std::vector<Term> terms_for(int first_tap, int last_tap) const {
    const auto inside = [&](int output, int tap, int length) {
      const int at = output * window_.stride + tap - window_.padding;
      return at >= 0 && at < length;
    };
    std::vector<Term> terms;
    for (int at = 0; at < chunk_ * pixels_; ++at) {
      const int y = at % pixels_ / window_.output.width;
      const int x = at % window_.output.width;
      for (int tap = first_tap; tap <= last_tap; ++tap) {
        if (!inside(y, tap / window_.size, window_.input.height) ||
            !inside(x, tap % window_.size, window_.input.width)) {
          continue;
        }
        const int corner = (y * framed_.width + x) * window_.stride * framed_.channels;
        terms.push_back({at / pixels_ * framed_.size() + corner, at * kernel_.columns});
        break;
      }
    }
    return terms;
  }

  // Copies `runs` runs of values from one sample, or from a pair with their values side by side.
  struct Runs {
    int runs;
    int length;
    int from_step;
    int to_step;
  };
  void interleave(View tensor, int size, int group, int first, Runs copy,
                  float* __restrict to) const {
    const int sample = group * kernel_.values_per_word;
    const bool has_partner = sample + 1 < convolution_.rows;
    with_elements(tensor, [&]<class Element>(const Element* elements) {
      const Element* from = elements + std::size_t{1} * sample * size + first;
      for (int run = 0; run < copy.runs; ++run, from += copy.from_step, to += copy.to_step) {
        for (int i = 0; i < copy.length; ++i) {
          if constexpr (std::is_same_v<Element, float>) {
            to[i] = from[i];
          } else {
            to[i] = word_of(from[i], has_partner ? from[i + size] : Element{});
          }
        }
      }
    });
  }

  void stage(Scratch& scratch, int group, int slot) const {
    const int line = window_.input.width * framed_.channels;
    const int corner = window_.padding * (framed_.width + 1) * framed_.channels;
    interleave(convolution_.input, window_.input.size(), group, 0,
               {window_.input.height, line, line, framed_.width * framed_.channels},
               &scratch.inputs[slot * framed_.size() + corner]);
    const int filters = window_.output.channels;
    for (int panel = 0; panel < panels_; ++panel) {
      const int first = panel * kernel_.columns;
      const Runs runs =
          filters == kernel_.columns
              ? Runs{1, pixels_ * filters, 0, 0}
              : Runs{pixels_, std::min(kernel_.columns, filters - first), filters, kernel_.columns};
      interleave(convolution_.output_gradient, window_.output.size(), group, first, runs,
                 &scratch.gradients[(panel * chunk_ + slot) * pixels_ * kernel_.columns]);
    }
  }

  void add_chunk(Scratch& scratch, int groups, bool accumulate) const {
    TileJob job{.left = scratch.inputs.data(),
                .output = {scratch.sums.data()},
                .columns = kernel_.columns,
                .accumulate = accumulate};
    for (int r = 0; r < kernel_.rows; ++r) job.output_rows[r] = r * kernel_.columns;
    for (int panel = 0; panel < panels_; ++panel) {
      job.right = &scratch.gradients[panel * chunk_ * pixels_ * kernel_.columns];
      for (const RowTile& tile : row_tiles_) {
        const std::span<const Term> terms = terms_[tile.terms];
        job.terms = terms.first(terms.size() / chunk_ * groups);
        std::ranges::copy(tile.offsets, job.left_rows);
        kernel_.run(job);
        job.output = job.output.from(kernel_.rows * kernel_.columns);
      }
    }
  }

  // Adds up the threads' sums for one tile, and turns it so that each filter is a row.
  void collect(int item) {
    const int size = kernel_.rows * kernel_.columns;
    float* total = &scratch_[0].sums[std::size_t{1} * item * size];
    for (int part = 1; part < shares_.parts(); ++part) {
      const float* sums = &scratch_[part].sums[std::size_t{1} * item * size];
      for (int i = 0; i < size; ++i) total[i] += sums[i];
    }
    const int first_filter = item / tiles_ * kernel_.columns;
    const int first_input = item % tiles_ * kernel_.rows;
    const int filters = std::min(kernel_.columns, window_.output.channels - first_filter);
    const int inputs = std::min(kernel_.rows, window_.taps() - first_input);
    for (int f = 0; f < filters; ++f) {
      float* to = convolution_.filter_gradient + (first_filter + f) * window_.taps() + first_input;
      for (int i = 0; i < inputs; ++i) to[i] = total[i * kernel_.columns + f];
    }
  }

  static constexpr int kTermsPerChunk = 256;

  ConvolutionFilterGradient convolution_;
  Window window_ = convolution_.window;
  Shape framed_ = framed_shape(window_);
  int pixels_ = window_.output.pixels();
  TileKernel kernel_ = tile_kernel(convolution_.input.format, window_.output.channels);
  int panels_ = ceil_div(window_.output.channels, kernel_.columns);
  int tiles_ = ceil_div(window_.taps(), kernel_.rows);
  int groups_ =
      ceil_div(convolution_.rows, kernel_.values_per_word);  // of samples that share words
  int chunk_ = std::clamp(kTermsPerChunk / pixels_, 1, groups_);
  Shares shares_{groups_, std::int64_t{pixels_} * window_.taps() * panels_};
  Shares collecting_{panels_ * tiles_, kernel_.rows * kernel_.columns};
  std::vector<Scratch> scratch_ = std::vector(
      shares_.parts(),
      Scratch{Floats(std::size_t{1} * chunk_ * framed_.size()),
              Floats(std::size_t{1} * panels_ * chunk_ * pixels_ * kernel_.columns),
              Floats(std::size_t{1} * panels_ * tiles_ * kernel_.rows * kernel_.columns)});
  std::vector<RowTile> row_tiles_;
  std::vector<std::vector<Term>> terms_;
};

}  // namespace

Task prepare_direct(const ConvolutionFilterGradient& convolution) {
  return FilterGradientTask(convolution);
}

}  // namespace digitlab::cpu
