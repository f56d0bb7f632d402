#pragma once

#include <cstddef>
#include <functional>

#include "host/runtime/cuda/footprint.hpp"
#include "kernels/cuda/enqueue.hpp"
#include "kernels/cuda/fused.hpp"

namespace digitlab::cuda {

// One operation of a plan, or one that stands for several. Its launches run in order on one branch.
struct Task {
  template <class Work>
  Task(Work work, Footprint touched)
      : start([work = std::move(work)](Queue& queue) { enqueue(queue, work); }),
        footprint(std::move(touched)) {}

  static Task of(const Operation& operation) {
    return std::visit([&](const auto& known) { return Task(known, Footprint(operation)); },
                      operation);
  }

  std::function<void(Queue&)> start;
  Footprint footprint;
};

// All that fusing knows of a GPU.
struct FusionTarget {
  int multiprocessors = 0;
  std::size_t most_shared_bytes = 0;
  // Memory that lasts as long as the program.
  std::function<void*(std::size_t bytes, bool zeroed)> keep;

  template <class Value>
  Value* array(std::size_t count) const {
    return static_cast<Value*>(keep(count * sizeof(Value), false));
  }
};

// The operation at `index`, if there is one and it is of this kind.
template <class Kind>
const Kind* operation_at(const Plan& plan, std::size_t index) {
  return index < plan.size() ? std::get_if<Kind>(&plan[index]) : nullptr;
}

}  // namespace digitlab::cuda
