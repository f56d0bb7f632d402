#include <cstdlib>

#include <cuda_runtime.h>
#include <gmock/gmock.h>

#include "host/runtime/devices.hpp"
#include "host/support/error.hpp"

namespace digitlab {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

class Status : public testing::Test {
 protected:
  static void inject(const char* fault) { setenv("DIGITLAB_EMULATOR_FAULT", fault, 1); }

  void TearDown() override {
    unsetenv("DIGITLAB_EMULATOR_FAULT");
    unsetenv("DIGITLAB_EMULATOR_ARCH");
  }
};

TEST_F(Status, TheEmulatorOwnsUp) {
  EXPECT_TRUE(cuda_status().available);
  EXPECT_TRUE(cuda_status().emulated);
  EXPECT_TRUE(open_cuda()->info().emulated);
}

TEST_F(Status, EachFaultHasItsReasonAndRemedy) {
  constexpr const char* kCases[][3] = {
      {"no-driver", "no NVIDIA driver", "driver 580"},
      {"old-driver", "supports CUDA 12.4", "DIGITLAB_CUDA=12"},
      {"stub-driver", "stub", "LD_LIBRARY_PATH"},
      {"mismatched-driver", "different versions", "restart"},
      {"compat-driver", "forward compatibility", "cuda-compat"},
      {"no-device", "sees no GPU", "CUDA_VISIBLE_DEVICES"},
      {"busy-device", "busy", "nvidia-smi"},
      {"no-kernel-image", "no code for CUDA emulator (compute capability 8.0)", "./run"},
      {"new-ptx", "too old to compile", "update the driver"}};
  for (const auto& [fault, reason, remedy] : kCases) {
    SCOPED_TRACE(fault);
    inject(fault);
    const CudaStatus status = cuda_status();
    EXPECT_FALSE(status.available);
    EXPECT_THAT(status.reason, HasSubstr(reason));
    EXPECT_THAT(status.remedy, HasSubstr(remedy));
    EXPECT_EQ(cudaGetLastError(), cudaSuccess);
    EXPECT_THAT([] { open_device("cuda"); }, ThrowsMessage<Error>(HasSubstr(reason)));
    EXPECT_THAT(open_device("auto", 1).why_not_cuda, HasSubstr(reason));
  }
}

TEST_F(Status, GpusBeforeTuringAreTooOld) {
  setenv("DIGITLAB_EMULATOR_ARCH", "70", 1);
  EXPECT_THAT(cuda_status().reason, HasSubstr("7.0) is too old"));
}

TEST_F(Status, AMissingOrdinalIsNamed) {
  EXPECT_EQ(cuda_status(1).reason, "there is no cuda:1: the driver sees 1 GPU");
}

// In a new process, because cuBLAS stays loaded once it has been found.
TEST_F(Status, WithoutCublasTheGpuIsUnusable) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  inject("no-cublas");
  const auto report = [] {
    const CudaStatus status = cuda_status();
    std::cerr << status.reason;
    std::_Exit(status.available ? 1 : 0);
  };
  EXPECT_EXIT(report(), testing::ExitedWithCode(0), "cuBLAS cannot be loaded: libcublas.so.13");
}

TEST_F(Status, RunningOutOfMemoryNamesTheSizeAndACure) {
  const auto backend = open_cuda();
  inject("out-of-memory");
  EXPECT_THAT([&] { backend->allocate(47'000'000); },
              ThrowsMessage<Error>(testing::AllOf(HasSubstr("47 MB"), HasSubstr("--batch"))));
}

}  // namespace
}  // namespace digitlab
