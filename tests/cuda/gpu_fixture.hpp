#pragma once

#include <memory>
#include <span>
#include <vector>

#include <gtest/gtest.h>

#include "host/runtime/devices.hpp"

namespace digitlab::test {

// A CUDA back end, with arrays that last as long as it does.
class Gpu {
 public:
  Backend& backend() const { return *backend_; }

  template <class Item>
  Item* place(const std::vector<Item>& items) {
    const auto bytes = std::as_bytes(std::span(items));
    void* memory = buffers_.emplace_back(backend_->allocate(bytes.size())).get();
    backend_->upload(memory, bytes);
    return static_cast<Item*>(memory);
  }

  template <class Item>
  std::vector<Item> fetch(const Item* items, std::size_t count) const {
    std::vector<Item> copy(count);
    backend_->download(std::as_writable_bytes(std::span(copy)), items);
    return copy;
  }

 private:
  std::unique_ptr<Backend> backend_ = open_cuda();
  std::vector<Buffer> buffers_;
};

class NeedsGpu : public testing::Test {
 protected:
  void SetUp() override {
    const CudaStatus status = cuda_status();
    if (!status.available) GTEST_SKIP() << "no usable GPU: " << status.reason;
  }
};

}  // namespace digitlab::test
