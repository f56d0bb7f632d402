#pragma once

#include <functional>

#include "kernels/operations.hpp"

namespace digitlab::cpu {

// An operation made ready to run: it owns its scratch memory and oneDNN primitives, which are
// sized for the number of OpenMP threads in force when it was prepared.
using Task = std::function<void()>;

Task prepare(const Gather& gather);
Task prepare(const MatrixProduct& product);
Task prepare(const ConvolutionForward& convolution);
Task prepare(const ConvolutionInputGradient& convolution);
Task prepare(const ConvolutionFilterGradient& convolution);
Task prepare(const PointwiseForward& forward);
Task prepare(const PointwiseBackward& backward);
Task prepare(const PoolForward& pool);
Task prepare(const PoolBackward& pool);
Task prepare(const Mask& mask);
Task prepare(const Loss& loss);
Task prepare(const MuonMomentum& muon);
Task prepare(const Update& update);

}  // namespace digitlab::cpu
