#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "tests/operations/backend_fixture.hpp"
#include "tests/reference/values.hpp"

namespace digitlab::test {

using reference::Values;

struct Tensor {
  View view;
  Values values;  // what it held at first, after rounding to its format

  float* floats() const { return view.as<float>(); }
};

// Puts tensors on the back end, runs operations on them, and compares the results. The reference
// is given the rounded inputs, so a result may differ only by its fp32 sums and its last rounding.
class OperationFixture : public BackendFixture {
 public:
  // Each call draws new values.
  Values random(std::size_t count, double spread = 1.0, double mean = 0.0);

  // Without a format, these take that of the activations.
  Tensor tensor(const Values& values, Format format);
  Tensor tensor(const Values& values) { return tensor(values, format()); }
  Tensor floats(const Values& values) { return tensor(values, Format::f32); }
  Tensor blank(std::size_t count, Format format);  // full of NaN
  Tensor blank(std::size_t count) { return blank(count, format()); }

  template <class Item>
  Item* place(const std::vector<Item>& items) {
    return static_cast<Item*>(place_bytes(std::as_bytes(std::span(items))));
  }
  Clock* clock_at(std::int64_t step, std::int64_t next) { return place<Clock>({{step, next}}); }

  template <class Item>
  std::vector<Item> fetch(const Item* items, std::size_t count = 1) const {
    std::vector<Item> copy(count);
    backend().download(std::as_writable_bytes(std::span(copy)), items);
    return copy;
  }
  Values read(const Tensor& tensor) const;
  void write(Tensor& tensor, const Values& values) const;

  void run(const Plan& plan, int repeats = 1) const;

  // `scale` is the size of the terms behind a value, where that is more than the largest value.
  testing::AssertionResult holds(const Tensor& tensor, const Values& expected,
                                 double scale = 0.0) const;
  testing::AssertionResult unchanged(const Tensor& tensor) const;

  // Frees every tensor, and fails if anything wrote past the end of one. A test of many cases calls
  // it after each, because the emulator inspects all live buffers at every launch.
  void release();

 protected:
  void TearDown() override { release(); }

 private:
  void* place_bytes(std::span<const std::byte> bytes);

  std::vector<Buffer> buffers_;
  std::vector<const std::byte*> guards_;
  std::uint64_t draws_ = 0;
};

}  // namespace digitlab::test
