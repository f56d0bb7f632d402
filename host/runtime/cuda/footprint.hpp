#pragma once

#include <cstdint>
#include <vector>

#include "host/runtime/backend.hpp"

namespace digitlab::cuda {

// The memory that an operation reads and writes.
class Footprint {
 public:
  Footprint() = default;
  explicit Footprint(const Operation& operation);
  static Footprint writing(View view, std::int64_t count);

  Footprint& operator+=(const Footprint& other);

  // Whether the order of the two operations matters.
  bool conflicts_with(const Footprint& other) const;

 private:
  struct Range {
    std::uintptr_t begin;
    std::uintptr_t end;
    bool written;
  };

  void add(const void* start, std::int64_t bytes, bool written);
  void reads(View view, std::int64_t count) { add(view.data, count * size_of(view.format), false); }
  void writes(View view, std::int64_t count) { add(view.data, count * size_of(view.format), true); }
  void reads(const auto* array, std::int64_t count) { add(array, count * sizeof(*array), false); }
  void writes(auto* array, std::int64_t count) { add(array, count * sizeof(*array), true); }

  void note(const Gather& gather);
  void note(const MatrixProduct& product);
  void note(const ConvolutionForward& convolution);
  void note(const ConvolutionInputGradient& convolution);
  void note(const ConvolutionFilterGradient& convolution);
  void note(const Pointwise& chain);
  void note(const PointwiseForward& pointwise);
  void note(const PointwiseBackward& pointwise);
  void note(const PoolForward& pool);
  void note(const PoolBackward& pool);
  void note(const Mask& mask);
  void note(const Loss& loss);
  void note(const MuonMomentum& muon);
  void note(const Update& update);

  std::vector<Range> ranges_;
};

}  // namespace digitlab::cuda
