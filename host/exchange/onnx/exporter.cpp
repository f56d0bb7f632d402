#include <numbers>
#include <utility>

#include <fmt/format.h>

#include "host/exchange/description.hpp"
#include "host/exchange/onnx/onnx_model.hpp"
#include "host/model/torch_layout.hpp"
#include "host/train/inference.hpp"

namespace digitlab::onnx {
namespace {

// Old enough for every runtime in use, browsers' and phones' included.
constexpr int kOpset = 13;
constexpr const char* kProbabilitiesName = "probabilities";

using Attributes = std::map<std::string, Array>;

Array number(float value) { return {.values = {value}}; }
Array integer(int value) { return {.values = {static_cast<float>(value)}, .whole = true}; }

Attributes window_attributes(const Layer& layer) {
  const auto [before, below, right] = layer.padding();
  Attributes attributes{{"kernel_shape", Array::of_integers({layer.size, layer.size})},
                        {"strides", Array::of_integers({layer.stride, layer.stride})},
                        {"pads", Array::of_integers({before, before, below, right})}};
  if (layer.averages_zeros) attributes["count_include_pad"] = integer(1);
  return attributes;
}

class Exporter {
 public:
  explicit Exporter(const Model& model) : model_(model), tensors_(torch_tensors(model.network)) {}

  Graph graph() && {
    add_input();
    for (const PlacedLayer& placed : model_.network.layers()) add_layer(placed);
    const Shape last = model_.network.layers().back().window.output;
    if (!flat_ && last.pixels() > 1 && last.channels > 1) {
      append("Transpose", {}, {{"perm", Array::of_integers({0, 2, 3, 1})}});
    }
    flatten();
    name_output(kLogitsName, "One sum for each class; the largest wins");
    add_probabilities();
    name_output(kProbabilitiesName, "Calibrated, and adding up to 1");
    return std::move(graph_);
  }

 private:
  // Adds a node that reads the sample and then `others`, and whose output is the new sample.
  void append(const std::string& op, std::vector<std::string> others = {},
              Attributes attributes = {}) {
    others.insert(others.begin(), sample_);
    sample_ = fmt::format("{}_{}", op, graph_.nodes.size());
    graph_.nodes.push_back({sample_, op, std::move(others), {sample_}, std::move(attributes)});
  }

  std::string constant(Array array) {
    std::string name = fmt::format("constant_{}", graph_.constants.size());
    graph_.constants[name] = std::move(array);
    return name;
  }

  // The next tensors of the state_dict, under their names there.
  std::vector<std::string> parameters(int count) {
    std::vector<std::string> names;
    for (const TorchTensor& tensor : std::span(tensors_).subspan(next_tensor_, count)) {
      graph_.constants[tensor.name] = {tensor.shape, tensor.take_from(model_.values)};
      names.push_back(tensor.name);
    }
    next_tensor_ += count;
    return names;
  }

  void name_output(const std::string& name, const std::string& description) {
    sample_ = graph_.nodes.back().outputs[0] = name;
    graph_.outputs.push_back({name, {kFreeDimension, model_.network.classes()}, description});
  }

  void flatten() {
    if (!std::exchange(flat_, true)) append("Flatten");
  }

  void unflatten() {
    if (std::exchange(flat_, false)) append("Unsqueeze", {constant(Array::of_integers({2, 3}))});
  }

  void add_input() {
    const Shape shape = model_.network.input();
    flat_ = shape.pixels() == 1;
    const Dims sample =
        flat_ ? Dims{shape.channels} : Dims{shape.channels, shape.height, shape.width};
    Port port{sample_, sample,
              described_input(model_).measured ? "Measured values, as they are"
                                               : "Pixels from 0 (paper) to 1 (ink)"};
    port.dims.insert(port.dims.begin(), kFreeDimension);
    graph_.inputs.push_back(port);
    if (const auto& [means, scales] = model_.standardization; !means.empty()) {
      const Dims by_channel = flat_ ? sample : Dims{shape.channels, 1, 1};
      append("Sub", {constant({by_channel, means})});
      append("Mul", {constant({by_channel, scales})});
    }
    const InputScaling& scaling = model_.scaling;
    if (scaling.binarize) {
      append("Greater", {constant(number(0.5f))});
      append("Cast", {}, {{"to", integer(1)}});
    }
    if (scaling.gain != 1) append("Mul", {constant(number(scaling.gain))});
    if (scaling.offset != 0) append("Add", {constant(number(scaling.offset))});
  }

  void add_layer(const PlacedLayer& placed) {
    const Layer& layer = placed.layer;
    if (layer.kind == LayerKind::convolution || layer.pools()) unflatten();
    switch (layer.kind) {
      case LayerKind::convolution: append("Conv", parameters(2), window_attributes(layer)); break;
      case LayerKind::dense:
        flatten();
        append("Gemm", parameters(2), {{"transB", integer(1)}});
        break;
      case LayerKind::batch_norm: append("BatchNormalization", parameters(4)); break;
      case LayerKind::dropout: append("Dropout", {constant(number(layer.rate))}); break;
      case LayerKind::max_pool: append("MaxPool", {}, window_attributes(layer)); break;
      case LayerKind::average_pool: append("AveragePool", {}, window_attributes(layer)); break;
      case LayerKind::activation: add_activation(layer.activation, layer.leak); break;
    }
  }

  void add_activation(ActivationKind kind, float leak) {
    switch (kind) {
      case ActivationKind::identity: break;
      case ActivationKind::relu: append("Relu"); break;
      case ActivationKind::leaky_relu: append("LeakyRelu", {}, {{"alpha", number(leak)}}); break;
      case ActivationKind::sigmoid: append("Sigmoid"); break;
      case ActivationKind::tanh: append("Tanh"); break;
      case ActivationKind::gelu: {
        const std::string x = sample_;
        append("Div", {constant(number(std::numbers::sqrt2_v<float>))});
        append("Erf");
        append("Add", {constant(number(1))});
        append("Mul", {x});
        append("Mul", {constant(number(0.5f))});
        break;
      }
    }
  }

  // The same steps as probabilities() of inference.hpp.
  void add_probabilities() {
    if (model_.temperature != 1) append("Div", {constant(number(model_.temperature))});
    const OutputFunction output = model_.network.output();
    if (output.softmax) {
      append("Softmax");
      return;
    }
    add_activation(output.activation, kLeakySlope);
    append("Max", {constant(number(kLeastOutput))});
    const std::string shares = sample_;
    append("ReduceSum", {constant(Array::of_integers({1}))});
    append("Div", {std::exchange(sample_, shares)});
  }

  const Model& model_;
  std::vector<TorchTensor> tensors_;
  int next_tensor_ = 0;
  Graph graph_{
      .producer = "digitlab", .opset = kOpset, .description = exported_description(model_)};
  std::string sample_ = "input";
  bool flat_ = false;
};

}  // namespace

Graph export_model(const Model& model) { return Exporter(model).graph(); }

}  // namespace digitlab::onnx
