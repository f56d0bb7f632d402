#pragma once

#include "kernels/cpu/tasks.hpp"

// Two ways to convolve. prepare() chooses between them.

namespace digitlab::cpu {

Task prepare_direct(const ConvolutionForward& convolution);
Task prepare_direct(const ConvolutionInputGradient& convolution);
Task prepare_direct(const ConvolutionFilterGradient& convolution);

Task prepare_onednn(const ConvolutionForward& convolution);
Task prepare_onednn(const ConvolutionInputGradient& convolution);
Task prepare_onednn(const ConvolutionFilterGradient& convolution);

}  // namespace digitlab::cpu
