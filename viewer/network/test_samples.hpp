#pragma once

#include <memory>

#include "host/insight/local_test_set.hpp"
#include "viewer/shell/task.hpp"

namespace digitlab::viewer {

// A model's test samples, loaded in the background when they are first asked for.
class TestSamples {
 public:
  // Null until they are there. A failure is thrown once, and the next call tries again.
  std::shared_ptr<const TestSet> get(const Model& model) {
    if (auto loaded = loading_.take()) set_ = std::make_shared<TestSet>(std::move(*loaded));
    if (!set_ && !loading_.running()) {
      loading_.start([model](Reporter& reporter) { return local_test_set(model, reporter); });
    }
    return set_;
  }

 private:
  std::shared_ptr<const TestSet> set_;
  Task<TestSet> loading_;
};

}  // namespace digitlab::viewer
