#include "host/model/layer.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include <fmt/ranges.h>

#include "host/support/error.hpp"
#include "host/support/suggest.hpp"
#include "host/support/words.hpp"

namespace digitlab {
namespace {

struct Form {
  std::string_view name;
  std::string_view arguments;
};

// In the order of LayerKind. Activations go by their own names.
constexpr std::array<Form, 6> kForms{{{"conv", " FILTERS SIZE [stride N] [same | pad N]"},
                                      {"dense", " UNITS"},
                                      {"batchnorm", ""},
                                      {"dropout", " P"},
                                      {"maxpool", " N [stride N] [same | pad N]"},
                                      {"avgpool", " N [stride N] [same | pad N] [zeros]"}}};

// Reads one layer's words from left to right.
class LayerReader {
 public:
  explicit LayerReader(std::string_view text) : words_(split_words(text, " \t")) {
    if (words_.empty()) throw UsageError("a layer is empty");
  }

  Layer read() {
    Layer layer = named_layer();
    switch (layer.kind) {
      case LayerKind::convolution:
        layer.units = count("FILTERS");
        layer.size = count("SIZE");
        read_window(layer);
        break;
      case LayerKind::dense: layer.units = count("UNITS"); break;
      case LayerKind::dropout: layer.rate = probability(); break;
      case LayerKind::max_pool:
      case LayerKind::average_pool:
        layer.size = layer.stride = count("N");
        read_window(layer);
        break;
      case LayerKind::batch_norm: break;
      case LayerKind::activation:
        if (layer.activation == ActivationKind::leaky_relu) read_leak(layer);
        break;
    }
    if (next_ < words_.size()) fail(fmt::format("'{}' is a word too many", words_[next_]));
    return layer;
  }

 private:
  Layer named_layer() {
    const std::string name = canonical_name(words_.front());
    std::vector<std::string> names;
    for (const Form& form : kForms) {
      if (form.name == name) {
        form_ = form;
        return {.kind = static_cast<LayerKind>(names.size())};
      }
      names.emplace_back(form.name);
    }
    for (std::size_t kind = 1; kind < activation_names().size(); ++kind) {
      if (activation_names()[kind] == name) {
        form_.name = activation_names()[kind];
        return {.kind = LayerKind::activation, .activation = static_cast<ActivationKind>(kind)};
      }
      names.push_back(activation_names()[kind]);
    }
    if (name == "flatten") throw UsageError("leave out the layer 'flatten': it is implied");
    if (name == "softmax") {
      throw UsageError(
          "leave out the layer 'softmax': the last dense layer is added, and the key "
          "'output' is its activation");
    }
    throw UsageError("unknown layer '{}': {}", words_.front(), suggestion(name, names));
  }

  void read_window(Layer& layer) {
    std::vector<std::string> options{"stride", "same", "pad"};
    if (layer.kind == LayerKind::average_pool) options.emplace_back("zeros");
    while (next_ < words_.size()) {
      const std::string& word = words_[next_++];
      const std::string option = canonical_name(word);
      if (std::ranges::count(options, option) == 0) {
        fail(fmt::format("unknown word '{}': {}", word, suggestion(word, options)));
      }
      if (option == "stride") layer.stride = count("the stride");
      if (option == "same") layer.same = true;
      if (option == "pad") layer.pad = padding();
      if (option == "zeros") layer.averages_zeros = true;
    }
    if (layer.same && layer.pad != Padding{}) fail("'same' and 'pad' exclude each other");
  }

  // One to three numbers. The last one given also stands for those left out.
  Padding padding() {
    const auto next_or = [this](int previous) {
      const bool given = next_ < words_.size() && spelled_number<int>(words_[next_]);
      return given ? count("the padding", 0) : previous;
    };
    const int before = count("the padding", 0);
    const int below = next_or(before);
    return {before, below, next_or(below)};
  }

  void read_leak(Layer& layer) {
    form_.arguments = " [SLOPE]";
    if (next_ == words_.size()) return;
    const std::string& word = take("SLOPE");
    layer.leak = spelled_number<float>(word).value_or(NAN);
    if (!std::isfinite(layer.leak)) fail(fmt::format("SLOPE must be a number, not '{}'", word));
  }

  const std::string& take(std::string_view what) {
    if (next_ == words_.size()) fail(fmt::format("{} is missing", what));
    return words_[next_++];
  }

  int count(std::string_view what, int least = 1) {
    constexpr int kLargest = 1'000'000;
    const std::string& word = take(what);
    const int value = spelled_number<int>(word).value_or(-1);
    if (value < least || value > kLargest) {
      fail(fmt::format("{} must be a whole number from {} to {}, not '{}'", what, least, kLargest,
                       word));
    }
    return value;
  }

  float probability() {
    const std::string& word = take("P");
    const float value = spelled_number<float>(word).value_or(-1.0f);
    if (value >= 0.0f && value < 1.0f) return value;
    fail(fmt::format("P must be at least 0 and below 1, not '{}'", word));
  }

  [[noreturn]] void fail(std::string_view cause) const {
    throw UsageError("layer '{}': {} (the form is '{}{}', with commas between layers)",
                     fmt::join(words_, " "), cause, form_.name, form_.arguments);
  }

  std::vector<std::string> words_;
  std::size_t next_ = 1;
  Form form_;
};

}  // namespace

const std::vector<std::string>& activation_names() {
  static const std::vector<std::string> names{"identity", "relu", "leaky-relu",
                                              "sigmoid",  "tanh", "gelu"};
  return names;
}

Layer parse_layer(std::string_view text) { return LayerReader(text).read(); }

std::vector<Layer> parse_layers(std::string_view text) {
  std::vector<Layer> layers;
  for (const std::string& layer : split_words(text, ",;\n")) layers.push_back(parse_layer(layer));
  return layers;
}

std::string to_string(const Layer& layer) {
  if (layer.kind == LayerKind::activation) {
    const std::string& name = activation_names().at(static_cast<std::size_t>(layer.activation));
    return layer.leak == kLeakySlope ? name : fmt::format("{} {}", name, layer.leak);
  }
  std::string text(kForms.at(static_cast<std::size_t>(layer.kind)).name);
  if (layer.has_weights()) text += fmt::format(" {}", layer.units);
  if (layer.size > 0 && layer.kind != LayerKind::dense) text += fmt::format(" {}", layer.size);
  if (layer.kind == LayerKind::dropout) text += fmt::format(" {}", layer.rate);
  if (layer.stride != (layer.pools() ? layer.size : 1)) {
    text += fmt::format(" stride {}", layer.stride);
  }
  if (layer.same) text += " same";
  if (const auto [before, below, right] = layer.pad; layer.pad != Padding{}) {
    text += fmt::format(" pad {}", before);
    if (below != before || right != below) text += fmt::format(" {}", below);
    if (right != below) text += fmt::format(" {}", right);
  }
  if (layer.averages_zeros) text += " zeros";
  return text;
}

std::string to_string(std::span<const Layer> layers) {
  std::string text;
  for (const Layer& layer : layers) text += (text.empty() ? "" : ", ") + to_string(layer);
  return text;
}

}  // namespace digitlab
