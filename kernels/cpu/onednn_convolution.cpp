// The three passes of a convolution, on oneDNN. Activations stay channels-last; each pass gets the
// filters in the layout that it likes best.

#include "kernels/cpu/convolution.hpp"
#include "kernels/cpu/onednn.hpp"

namespace digitlab::cpu {
namespace {

using Tag = dnnl::memory::format_tag;
constexpr auto kDirect = dnnl::algorithm::convolution_direct;

// A window in oneDNN's terms, whose dimensions are always listed channels first.
struct Layouts {
  Layouts(const Window& window, int rows, Format format)
      : input(activations(window.input, rows, format)),
        output(activations(window.output, rows, format)),
        filter_sizes{window.output.channels, window.input.channels, window.size, window.size},
        strides(2, window.stride),
        before(2, window.padding),
        after{padding_after(window, window.input.height, window.output.height),
              padding_after(window, window.input.width, window.output.width)} {}

  static dnnl::memory::desc activations(Shape shape, int rows, Format format) {
    return {{rows, shape.channels, shape.height, shape.width}, data_type(format), Tag::nhwc};
  }
  static int padding_after(const Window& window, int input, int output) {
    return at_least((output - 1) * window.stride + window.size - window.padding - input, 0);
  }

  dnnl::memory::desc filters(Format format, Tag tag) const {
    return {filter_sizes, data_type(format), tag};
  }

  dnnl::convolution_forward::primitive_desc forward(Format format) const {
    return {engine(),
            dnnl::prop_kind::forward_training,
            kDirect,
            input,
            filters(format, Tag::any),
            output,
            strides,
            before,
            after,
            attributes()};
  }

  dnnl::memory::desc input;
  dnnl::memory::desc output;
  dnnl::memory::dims filter_sizes;
  dnnl::memory::dims strides;
  dnnl::memory::dims before;
  dnnl::memory::dims after;
};

}  // namespace

Task prepare_onednn(const ConvolutionForward& convolution) {
  const Format format = convolution.input.format;
  const Layouts layouts(convolution.window, convolution.rows, format);
  BoundPrimitive pass(layouts.forward(format));
  pass.reads(DNNL_ARG_SRC, layouts.input, convolution.input.data);
  pass.reads(DNNL_ARG_WEIGHTS, layouts.filters(format, Tag::ohwi), convolution.filters.data,
             convolution.constant_filters);
  pass.writes(DNNL_ARG_DST, layouts.output, convolution.output.data);
  return pass;
}

Task prepare_onednn(const ConvolutionInputGradient& convolution) {
  const Format format = convolution.filters.format;
  const Layouts layouts(convolution.window, convolution.rows, format);
  BoundPrimitive pass(dnnl::convolution_backward_data::primitive_desc(
      engine(), kDirect, layouts.input, layouts.filters(format, Tag::any), layouts.output,
      layouts.strides, layouts.before, layouts.after, layouts.forward(format), attributes()));
  pass.reads(DNNL_ARG_DIFF_DST, layouts.output, convolution.output_gradient.data);
  pass.reads(DNNL_ARG_WEIGHTS, layouts.filters(format, Tag::ohwi), convolution.filters.data);
  pass.writes(DNNL_ARG_DIFF_SRC, layouts.input, convolution.input_gradient.data);
  return pass;
}

Task prepare_onednn(const ConvolutionFilterGradient& convolution) {
  const Format format = convolution.input.format;
  const Layouts layouts(convolution.window, convolution.rows, format);
  BoundPrimitive pass(dnnl::convolution_backward_weights::primitive_desc(
      engine(), kDirect, layouts.input, layouts.filters(Format::f32, Tag::any), layouts.output,
      layouts.strides, layouts.before, layouts.after, layouts.forward(format), attributes()));
  pass.reads(DNNL_ARG_SRC, layouts.input, convolution.input.data);
  pass.reads(DNNL_ARG_DIFF_DST, layouts.output, convolution.output_gradient.data);
  pass.writes(DNNL_ARG_DIFF_WEIGHTS, layouts.filters(Format::f32, Tag::ohwi),
              convolution.filter_gradient);
  return pass;
}

}  // namespace digitlab::cpu
