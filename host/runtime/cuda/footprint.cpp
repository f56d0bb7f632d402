#include "host/runtime/cuda/footprint.hpp"

#include <algorithm>

namespace digitlab::cuda {
namespace {

std::int64_t inputs(const auto& windowed) {
  return std::int64_t{windowed.rows} * windowed.window.input.size();
}

std::int64_t outputs(const auto& windowed) {
  return std::int64_t{windowed.rows} * windowed.window.output.size();
}

std::int64_t weights(const Window& window) {
  return std::int64_t{window.output.channels} * window.taps();
}

std::int64_t values(const Pointwise& chain) { return chain.positions * chain.channels; }

}  // namespace

Footprint::Footprint(const Operation& operation) {
  std::visit([this](const auto& known) { note(known); }, operation);
}

Footprint Footprint::writing(View view, std::int64_t count) {
  Footprint footprint;
  footprint.writes(view, count);
  return footprint;
}

Footprint& Footprint::operator+=(const Footprint& other) {
  ranges_.insert(ranges_.end(), other.ranges_.begin(), other.ranges_.end());
  return *this;
}

bool Footprint::conflicts_with(const Footprint& other) const {
  return std::ranges::any_of(ranges_, [&](const Range& mine) {
    return std::ranges::any_of(other.ranges_, [&](const Range& theirs) {
      return (mine.written || theirs.written) && mine.begin < theirs.end && theirs.begin < mine.end;
    });
  });
}

void Footprint::add(const void* start, std::int64_t bytes, bool written) {
  if (start == nullptr) return;
  const auto begin = reinterpret_cast<std::uintptr_t>(start);
  ranges_.push_back({begin, begin + bytes, written});
}

void Footprint::note(const Gather& gather) {
  reads(gather.samples, std::int64_t{gather.count} * gather.shape.size());
  reads(gather.labels, gather.count);
  writes(gather.clock, 1);
  writes(gather.output, std::int64_t{gather.rows} * gather.shape.size());
  writes(gather.output_labels, gather.rows);
}

void Footprint::note(const MatrixProduct& product) {
  const std::int64_t results = std::int64_t{product.rows} * product.columns;
  reads(product.left.values, std::int64_t{product.rows} * product.depth);
  reads(product.right.values, std::int64_t{product.depth} * product.columns);
  reads(product.addend, results);
  writes(product.output, results);
}

void Footprint::note(const ConvolutionForward& convolution) {
  reads(convolution.input, inputs(convolution));
  reads(convolution.filters, weights(convolution.window));
  writes(convolution.output, outputs(convolution));
}

void Footprint::note(const ConvolutionInputGradient& convolution) {
  reads(convolution.output_gradient, outputs(convolution));
  reads(convolution.filters, weights(convolution.window));
  writes(convolution.input_gradient, inputs(convolution));
}

void Footprint::note(const ConvolutionFilterGradient& convolution) {
  reads(convolution.input, inputs(convolution));
  reads(convolution.output_gradient, outputs(convolution));
  writes(convolution.filter_gradient, weights(convolution.window));
}

void Footprint::note(const Pointwise& chain) {
  const BatchNorm& norm = chain.norm;
  for (const float* array : std::initializer_list<const float*>{
           chain.bias, norm.gain, norm.offset, norm.running_mean, norm.running_variance,
           norm.batch_mean, norm.batch_inverse_deviation}) {
    reads(array, chain.channels);
  }
  reads(chain.dropout.clock, 1);
}

void Footprint::note(const PointwiseForward& pointwise) {
  const Pointwise& chain = pointwise.chain;
  note(chain);
  reads(pointwise.input, values(chain));
  writes(pointwise.output, values(chain));
  const BatchNorm& norm = chain.norm;
  if (norm.batch_mean == nullptr) return;
  for (float* array :
       {norm.running_mean, norm.running_variance, norm.batch_mean, norm.batch_inverse_deviation}) {
    writes(array, chain.channels);
  }
}

void Footprint::note(const PointwiseBackward& pointwise) {
  const Pointwise& chain = pointwise.chain;
  note(chain);
  reads(pointwise.input, values(chain));
  reads(pointwise.output_gradient, values(chain));
  writes(pointwise.input_gradient, values(chain));
  for (float* array :
       {pointwise.bias_gradient, pointwise.gain_gradient, pointwise.offset_gradient}) {
    writes(array, chain.channels);
  }
}

void Footprint::note(const PoolForward& pool) {
  reads(pool.input, inputs(pool));
  writes(pool.output, outputs(pool));
}

void Footprint::note(const PoolBackward& pool) {
  reads(pool.input, inputs(pool));
  reads(pool.output_gradient, outputs(pool));
  writes(pool.input_gradient, inputs(pool));
}

void Footprint::note(const Mask& mask) {
  reads(mask.factors, mask.count);
  writes(mask.values, mask.count);
}

void Footprint::note(const Loss& loss) {
  const std::int64_t logits = std::int64_t{loss.rows} * loss.classes;
  reads(loss.logits, logits);
  reads(loss.labels, loss.rows);
  writes(loss.logit_gradient, logits);
  writes(loss.clock, 1);
  writes(loss.records, loss.record_count);
}

void Footprint::note(const MuonMomentum& muon) {
  writes(muon.gradient, muon.count);
  writes(muon.momentum, muon.count);
  writes(muon.output, muon.count);
}

void Footprint::note(const Update& update) {
  reads(update.clock, 1);
  reads(update.gradients, update.count);
  writes(update.narrow_values, update.count);
  for (float* array :
       {update.values, update.first, update.second, update.largest_second, update.average}) {
    writes(array, update.count);
  }
}

}  // namespace digitlab::cuda
