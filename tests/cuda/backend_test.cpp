#include <future>

#include "host/runtime/gl_sharing.hpp"
#include "host/support/error.hpp"
#include "tests/cuda/gpu_fixture.hpp"

namespace digitlab::test {
namespace {

using CudaBackends = NeedsGpu;

// Each run multiplies the value by `factor` twice: once with cuBLAS, and once with a kernel.
float after_runs(float factor, int repeats) {
  Gpu gpu;
  auto* value = gpu.place<float>({1.0f});
  auto* factors = gpu.place<float>({factor});
  auto* product = gpu.place<float>({0.0f});
  auto* one = gpu.place<float>({1.0f});
  const auto program = gpu.backend().compile(
      {MatrixProduct{1, 1, 1, {{value}}, {{factors}}, {product}}, Mask{1, factors, product},
       MatrixProduct{1, 1, 1, {{product}}, {{one}}, {value}}});
  program->run(repeats);
  return gpu.fetch(value, 1)[0];
}

TEST_F(CudaBackends, AGraphRunsExactlyAsOftenAsAsked) {
  for (const int repeats : {0, 1, 7, 8, 9, 27}) {
    EXPECT_EQ(after_runs(2.0f, repeats), static_cast<float>(1LL << (2 * repeats)));
  }
}

TEST_F(CudaBackends, SeveralCaptureRunAndCloseAtOnce) {
  const auto work = [](float factor) {
    for (int round = 0; round < 12; ++round) EXPECT_EQ(after_runs(factor, 1), factor * factor);
  };
  std::vector<std::future<void>> threads;
  for (const float factor : {2.0f, 3.0f, 5.0f, 7.0f}) {
    threads.push_back(std::async(std::launch::async, work, factor));
  }
  for (auto& thread : threads) thread.get();
}

TEST_F(CudaBackends, AnEmptyPlanDoesNothing) {
  const auto backend = open_cuda();
  const auto program = backend->compile({});
  program->run(9);
  EXPECT_EQ(program->launches(), 0);
}

TEST_F(CudaBackends, ASmallChainIsOneLaunchEachWay) {
  constexpr int kRows = 128;
  constexpr int kChannels = 64;
  Gpu gpu;
  const auto array = [&] { return gpu.place(std::vector<float>(kRows * kChannels)); };
  const Pointwise chain{kRows, kChannels, array(), ActivationKind::relu,
                        BatchNorm{array(), array(), array(), array(), array(), array()}};
  const auto program = gpu.backend().compile(
      {PointwiseForward{chain, {array()}, {array()}},
       PointwiseBackward{chain, {array()}, {array()}, {array()}, array(), array(), array()}});
  EXPECT_EQ(program->launches(), 2);
}

TEST_F(CudaBackends, FailuresLeaveItUsable) {
  Gpu gpu;
  auto* value = gpu.place<float>({3.0f});
  EXPECT_THROW(gpu.backend().allocate(std::size_t{1} << 50), Error);
  EXPECT_THROW(share_gl_buffer(gpu.backend(), 1), Error);  // There is no GL context.
  const MatrixProduct negative_depth{1, 1, -1, {{value}}, {{value}}, {gpu.place<float>({0.0f})}};
  EXPECT_THROW(gpu.backend().compile({negative_depth}), Error);

  gpu.backend().compile({Mask{1, gpu.place<float>({2.0f}), value}})->run(1);
  EXPECT_EQ(gpu.fetch(value, 1)[0], 6.0f);
}

TEST(GlSharing, ACpuBackendHasNothingToShare) {
  EXPECT_THROW(share_gl_buffer(*open_cpu(1), 1), Error);
}

}  // namespace
}  // namespace digitlab::test
