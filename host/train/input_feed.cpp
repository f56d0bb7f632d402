#include "host/train/input_feed.hpp"

#include "host/plan/stages.hpp"
#include "host/support/error.hpp"

namespace digitlab {

void require_input_shape(const Network& network, const Samples& samples) {
  const Shape wanted = network.input();
  const Shape given = samples.shape;
  if (wanted != given) {
    throw Error("the model takes inputs of {}x{}x{}, but the data's are {}x{}x{}", wanted.height,
                wanted.width, wanted.channels, given.height, given.width, given.channels);
  }
}

InputFeed::InputFeed(Arena& arena, const Gather& gather, Standardization standardization)
    : backend_(&arena.backend()), gather_(gather), standardization_(std::move(standardization)) {
  gather_.samples = allocate_batch(arena, gather.shape, gather.batch, Format::f32);
  gather_.count = gather.batch;
  gather_.clock = arena.zeros<Clock>(1);
}

void InputFeed::send(const Samples& samples, int first, int rows, std::int64_t step) const {
  const std::size_t size = gather_.shape.size();
  if (standardization_.empty() || samples.format() == Format::u8) {
    const std::size_t bytes = size * size_of(samples.format());
    backend_->upload(gather_.samples.data, samples.raw().subspan(first * bytes, rows * bytes));
  } else {
    const auto values = std::span(samples.floats).subspan(first * size, rows * size);
    Samples batch{.shape = samples.shape, .floats = {values.begin(), values.end()}};
    backend_->upload(gather_.samples.data, standardized(std::move(batch), standardization_).raw());
  }
  if (gather_.augmentation != Augmentation{}) {
    const Clock clock{.next = step};
    backend_->upload(gather_.clock, std::as_bytes(std::span(&clock, 1)));
  }
}

Gather InputFeed::gather(Format format, int rows) const {
  Gather gather = gather_;
  gather.samples.format = format;
  gather.rows = rows;
  return gather;
}

}  // namespace digitlab
