#include "host/plan/passes.hpp"

namespace digitlab {
namespace {

Pointwise chain_for(const Stage& stage, int rows) {
  Pointwise chain = stage.chain;
  chain.positions *= rows;
  return chain;
}

Matrix transposed(View values) { return {values, true}; }

// With a sample in each row of X and a neuron in each row of W, the layer is Y = X W'.
// So dW = dY' X, and dX = dY W.
void append_dense_backward(Plan& plan, const Stage& stage, int rows) {
  const int inputs = stage.window.input.size();
  const int units = stage.window.output.size();
  if (stage.weight_gradient) {
    plan.emplace_back(MatrixProduct{units,
                                    inputs,
                                    rows,
                                    transposed(stage.output_gradient),
                                    {stage.input},
                                    {stage.weight_gradient}});
  }
  if (stage.input_gradient) {
    plan.emplace_back(MatrixProduct{
        rows, inputs, units, {stage.output_gradient}, {stage.weights}, stage.input_gradient});
  }
}

void append_convolution_backward(Plan& plan, const Stage& stage, int rows) {
  if (stage.weight_gradient) {
    plan.emplace_back(ConvolutionFilterGradient{stage.window, rows, stage.input,
                                                stage.output_gradient, stage.weight_gradient});
  }
  if (stage.input_gradient) {
    plan.emplace_back(ConvolutionInputGradient{stage.window, rows, stage.output_gradient,
                                               stage.weights, stage.input_gradient});
  }
}

}  // namespace

void append_forward(Plan& plan, const Stage& stage, int rows) {
  const Window& window = stage.window;
  switch (stage.kind) {
    case StageKind::dense:
      plan.emplace_back(MatrixProduct{rows,
                                      window.output.size(),
                                      window.input.size(),
                                      {stage.input},
                                      transposed(stage.weights),
                                      stage.output,
                                      1.0f,
                                      0.0f,
                                      {},
                                      stage.constant_weights});
      break;
    case StageKind::convolution:
      plan.emplace_back(ConvolutionForward{window, rows, stage.input, stage.weights, stage.output,
                                           stage.constant_weights});
      break;
    case StageKind::pool:
      plan.emplace_back(PoolForward{stage.pool, window, rows, stage.input, stage.output});
      break;
    case StageKind::pointwise:
      plan.emplace_back(PointwiseForward{chain_for(stage, rows), stage.input, stage.output});
      break;
  }
}

void append_backward(Plan& plan, const Stage& stage, int rows) {
  if (!stage.output_gradient) return;
  switch (stage.kind) {
    case StageKind::dense: append_dense_backward(plan, stage, rows); break;
    case StageKind::convolution: append_convolution_backward(plan, stage, rows); break;
    case StageKind::pool:
      plan.emplace_back(PoolBackward{stage.pool, stage.window, rows, stage.input,
                                     stage.output_gradient, stage.input_gradient});
      break;
    case StageKind::pointwise:
      plan.emplace_back(PointwiseBackward{
          chain_for(stage, rows), stage.input, stage.output_gradient, stage.input_gradient,
          stage.bias_gradient, stage.gain_gradient, stage.offset_gradient});
      break;
  }
}

}  // namespace digitlab
