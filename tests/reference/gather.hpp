#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "kernels/operations.hpp"
#include "tests/reference/values.hpp"

namespace digitlab::reference {

struct Batch {
  Values inputs;
  std::vector<std::int32_t> labels;
};

// A step's batch from the stored samples. It reads the settings of `gather`, not its pointers.
Batch batch_at(const Gather& gather, std::int64_t step, const Values& samples,
               std::span<const std::int32_t> labels);

}  // namespace digitlab::reference
