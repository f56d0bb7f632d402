#include "kernels/cpu/convolution.hpp"

#include "kernels/cpu/threads.hpp"

namespace digitlab::cpu {
namespace {

// On small pictures with few channels, oneDNN's backward passes and first layers reach about half
// of the processor's peak, and the direct kernels most of it. oneDNN alone can use AMX, and run
// without AVX2.
template <class Convolution>
Task choose(const Convolution& convolution, Format format) {
  const bool suits_amx = format == Format::bf16 && convolution.window.input.channels >= 16;
  if (vector_unit() == VectorUnit::sse2 || (suits_amx && has_matrix_unit())) {
    return prepare_onednn(convolution);
  }
  return prepare_direct(convolution);
}

}  // namespace

Task prepare(const ConvolutionForward& convolution) {
  return choose(convolution, convolution.input.format);
}

Task prepare(const ConvolutionInputGradient& convolution) {
  return choose(convolution, convolution.filters.format);
}

Task prepare(const ConvolutionFilterGradient& convolution) {
  return choose(convolution, convolution.input.format);
}

}  // namespace digitlab::cpu
