#pragma once

#include <cstdint>

#include "kernels/operations.hpp"
#include "tests/reference/values.hpp"

namespace digitlab::reference {

struct Parameters {
  Values values;
  Values first;
  Values second;
  Values largest_second;
  Values average;
};

// One step of torch.optim, counted from 0. It reads the settings of `update`, not its pointers.
void descend(const Update& update, std::int64_t step, const Values& gradients,
             Parameters& parameters);

// Updates `momentum`, and returns the matrix of norm one that Muon goes on to orthogonalise.
Values muon_direction(double beta, const Values& gradient, Values& momentum);

}  // namespace digitlab::reference
