#include "tests/reference/products.hpp"

#include "tests/operations/operation_fixture.hpp"
#include "tests/reference/pooling.hpp"

namespace digitlab::test {
namespace {

struct Sizes {
  int rows;
  int columns;
  int depth;
};

constexpr Sizes kProducts[] = {{1, 1, 1},     {1, 10, 33},  {7, 3, 5},  {129, 10, 64},
                               {10, 64, 129}, {64, 32, 16}, {16, 8, 1}, {33, 17, 71},
                               {9, 24, 784},  {70, 1, 9}};

struct ProductCase {
  Sizes sizes;
  bool left_transposed;
  bool right_transposed;
  Format output;
  float alpha = 1.0f;
  float beta = 0.0f;
};

class ProductFixture : public OperationFixture {
 protected:
  void check(const ProductCase& c) {
    const auto [rows, columns, depth] = c.sizes;
    SCOPED_TRACE(testing::Message()
                 << rows << " x " << columns << ", depth " << depth << ", transposed "
                 << c.left_transposed << " and " << c.right_transposed << ", " << size_of(c.output)
                 << "-byte output");
    const Tensor left = tensor(random(rows * depth));
    const Tensor right = tensor(random(depth * columns));
    const Tensor addend = tensor(random(rows * columns), c.output);
    const Tensor output = blank(rows * columns, c.output);
    run({MatrixProduct{rows, columns, depth, Matrix{left.view, c.left_transposed},
                       Matrix{right.view, c.right_transposed}, output.view, c.alpha, c.beta,
                       c.beta == 0.0f ? View{} : addend.view}});

    const Values product = reference::multiply(
        c.left_transposed ? reference::transpose(left.values, depth) : left.values,
        c.right_transposed ? reference::transpose(right.values, columns) : right.values, depth);
    const Values expected = reference::plus(reference::scaled(product, c.alpha),
                                            reference::scaled(addend.values, c.beta));
    EXPECT_TRUE(holds(output, expected, 1.0));
    EXPECT_TRUE(unchanged(addend));
    release();
  }

  void check_every_form(Sizes sizes, float alpha, float beta) {
    for (const bool left : {false, true}) {
      for (const bool right : {false, true}) {
        check({sizes, left, right, format(), alpha, beta});
        if (is_mixed()) check({sizes, left, right, Format::f32, alpha, beta});
      }
    }
  }
};

DIGITLAB_SUITE_ON_EVERY_TARGET(MatrixProducts, ProductFixture);

TEST_P(MatrixProducts, EveryTransposeAndShape) {
  for (const Sizes& sizes : kProducts) check_every_form(sizes, 1.0f, 0.0f);
}

TEST_P(MatrixProducts, ScaleAndAddend) {
  check_every_form({7, 13, 5}, 0.375f, 0.0f);
  check_every_form({7, 13, 5}, 2.0315f, -4.775f);
  check_every_form({32, 72, 32}, 1.0f, 3.4445f);
}

// Muon multiplies a matrix by its own transpose, and adds an operand to the product.
TEST_P(MatrixProducts, OperandsMayBeOneTensor) {
  constexpr int kSide = 24;
  const Tensor x = tensor(random(kSide * kSide));
  const Tensor output = blank(kSide * kSide);
  run({MatrixProduct{kSide, kSide, kSide, {x.view}, {x.view, true}, output.view, 1, 1, x.view}});
  const Values square = reference::multiply(x.values, reference::transpose(x.values, kSide), kSide);
  EXPECT_TRUE(holds(output, reference::plus(square, x.values)));
}

struct ConvolutionCase {
  int rows;
  Shape input;
  int filters;
  int size;
  int stride;
  bool same;
};

class ConvolutionFixture : public OperationFixture {
 protected:
  void check(const ConvolutionCase& c) {
    SCOPED_TRACE(testing::Message()
                 << c.rows << " rows of " << c.input.height << " x " << c.input.width << " x "
                 << c.input.channels << ", conv " << c.filters << " " << c.size << " stride "
                 << c.stride << (c.same ? " same" : ""));
    check(c.rows, reference::convolution_window(c.input, c.filters, c.size, c.stride, c.same));
  }

  void check(int rows, const Window& window) {
    const Tensor input = tensor(random(rows * window.input.size()));
    const Tensor filters = tensor(random(window.output.channels * window.taps()));
    const Tensor pull = tensor(random(rows * window.output.size()));
    const Tensor output = blank(pull.values.size());
    const Tensor input_gradient = blank(input.values.size());
    const Tensor filter_gradient = blank(filters.values.size(), Format::f32);
    run({ConvolutionForward{window, rows, input.view, filters.view, output.view},
         ConvolutionFilterGradient{window, rows, input.view, pull.view, filter_gradient.floats()},
         ConvolutionInputGradient{window, rows, pull.view, filters.view, input_gradient.view}});

    const auto gradients =
        reference::convolution_gradients(window, input.values, filters.values, pull.values);
    EXPECT_TRUE(holds(output, reference::convolve(window, input.values, filters.values), 1.0));
    EXPECT_TRUE(holds(input_gradient, gradients.input, 1.0));
    EXPECT_TRUE(holds(filter_gradient, gradients.filters, 1.0));
    release();
  }

  void check_every_window(int channels, int filters) {
    for (int size = 1; size <= 5; ++size) {
      for (int stride = 1; stride <= 3; ++stride) {
        for (const bool same : {false, true}) {
          check({2, {6, 7, channels}, filters, size, stride, same});
        }
      }
    }
  }
};

DIGITLAB_SUITE_ON_EVERY_TARGET(Convolutions, ConvolutionFixture);

TEST_P(Convolutions, EveryWindowOnOneChannel) { check_every_window(1, 8); }
TEST_P(Convolutions, EveryWindowOnOddChannels) { check_every_window(3, 5); }
TEST_P(Convolutions, EveryWindowOnVectorsOfChannels) { check_every_window(8, 16); }

TEST_P(Convolutions, ChannelCounts) {
  constexpr int kPairs[][2] = {{1, 1},   {1, 7},   {1, 32},  {1, 64},  {2, 16},  {16, 1},
                               {16, 10}, {17, 33}, {24, 40}, {32, 32}, {32, 64}, {64, 72}};
  for (const auto& [channels, filters] : kPairs) {
    check({3, {5, 4, channels}, filters, 3, 1, false});
    check({2, {4, 5, channels}, filters, 3, 2, true});
  }
}

TEST_P(Convolutions, BatchSizes) {
  for (const int rows : {1, 7, 129}) {
    check({rows, {5, 4, 1}, 16, 3, 1, false});
    check({rows, {4, 3, 3}, 5, 2, 1, true});
    check({rows, {4, 3, 16}, 8, 3, 2, true});
  }
}

TEST_P(Convolutions, WindowsAsLargeAsThePicture) {
  check({7, {3, 3, 64}, 128, 3, 1, false});
  check({3, {1, 1, 8}, 8, 3, 1, true});
  check({3, {2, 1, 5}, 3, 5, 2, true});
  check({2, {1, 9, 1}, 4, 4, 3, true});
  check({2, {9, 8, 2}, 8, 7, 4, true});
}

// CUDA takes larger tiles only once they fill the GPU, and unfolds large batches a group at a time.
TEST_P(Convolutions, EnoughWorkToFillTheDevice) {
  const DeviceInfo& device = backend().info();
  const int rows = device.kind == DeviceKind::cuda && !device.emulated ? 150 : 13;
  check({rows, {13, 13, 40}, 40, 2, 1, false});
  check({rows, {13, 13, 24}, 24, 2, 1, true});
  check({rows, {13, 13, 40}, 48, 3, 2, true});
}

TEST_P(Convolutions, AnyPadding) {
  for (const Shape input : {Shape{5, 4, 1}, Shape{4, 5, 16}}) {
    for (const Padding& padding : {Padding{0, 2, 0}, Padding{2, 0, 1}, Padding{4, 4, 5}}) {
      for (const auto& [size, stride] : {std::pair{1, 1}, std::pair{3, 1}, std::pair{3, 2}}) {
        SCOPED_TRACE(testing::Message() << input.channels << " channels, size " << size
                                        << " stride " << stride << " pad " << padding.before);
        check(2, reference::padded_window(input, 8, size, stride, padding));
      }
    }
  }
}

TEST_P(Convolutions, LayersOfTheRecipes) {
  check({2, {28, 28, 1}, 32, 3, 1, false});
  check({2, {28, 28, 1}, 32, 5, 2, true});
  check({1, {12, 12, 32}, 32, 5, 2, true});
  check({1, {10, 10, 64}, 64, 3, 1, false});
}

}  // namespace
}  // namespace digitlab::test
