#pragma once

#include <memory>
#include <ostream>

#include <gtest/gtest.h>

#include "host/runtime/devices.hpp"

namespace digitlab::test {

struct Target {
  const char* name;
  DeviceKind device;
  Precision precision;

  friend std::ostream& operator<<(std::ostream& out, const Target& target) {
    return out << target.name;
  }
};

inline constexpr Target kCpuFp32{"cpu_fp32", DeviceKind::cpu, Precision::fp32};
inline constexpr Target kCpuMixed{"cpu_mixed", DeviceKind::cpu, Precision::mixed};
inline constexpr Target kCudaFp32{"cuda_fp32", DeviceKind::cuda, Precision::fp32};
inline constexpr Target kCudaMixed{"cuda_mixed", DeviceKind::cuda, Precision::mixed};

// The largest relative error of rounding a number to a format.
inline double rounding_of(Format format) {
  if (format == Format::f16) return 0x1p-11;
  return format == Format::bf16 ? 0x1p-8 : 0x1p-24;
}

// A test on one back end in one precision, skipped where this machine lacks either.
class BackendFixture : public testing::TestWithParam<Target> {
 public:
  Backend& backend() const { return *backend_; }
  static bool is_mixed() { return GetParam().precision == Precision::mixed; }
  Format format() const { return is_mixed() ? backend_->info().narrow : Format::f32; }

  static std::unique_ptr<Backend> open() {
    return GetParam().device == DeviceKind::cuda ? open_cuda() : open_cpu(2);
  }

 protected:
  void SetUp() override {
    if (GetParam().device == DeviceKind::cuda && !cuda_status().available) {
      GTEST_SKIP() << "no usable GPU: " << cuda_status().reason;
    }
    backend_ = open();
    if (is_mixed() && format() == Format::f32) {
      GTEST_SKIP() << backend_->info().name << " has no 16-bit arithmetic";
    }
  }

 private:
  std::unique_ptr<Backend> backend_;
};

}  // namespace digitlab::test

// Declares a suite whose tests run on each given target, with names such as Suite.Test/cuda_fp32.
#define DIGITLAB_SUITE_ON(Suite, Fixture, ...) \
  using Suite = Fixture;                       \
  INSTANTIATE_TEST_SUITE_P(, Suite, testing::Values(__VA_ARGS__), testing::PrintToStringParamName())

#define DIGITLAB_SUITE_ON_EVERY_TARGET(Suite, Fixture) \
  DIGITLAB_SUITE_ON(Suite, Fixture, kCpuFp32, kCpuMixed, kCudaFp32, kCudaMixed)
