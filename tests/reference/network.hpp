#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "host/model/network.hpp"
#include "tests/reference/values.hpp"

namespace digitlab::reference {

struct PassSettings {
  bool training = false;  // with dropout, and the batch's own statistics
  std::uint64_t seed = 0;
  std::int64_t step = 0;
  std::map<int, Values> masks;  // factors for the neurons of some levels
};

// A batch's way through a network, one layer at a time. Level 0 is the input, and level i + 1 the
// output of layer i.
struct ForwardPass {
  std::vector<Values> levels;
  Values values;  // the network's, with the new running statistics
};

struct BackwardPass {
  std::vector<Values> levels;  // zero where a mask is
  Values values;               // the gradient of each of the network's values
};

ForwardPass forward(const Network& network, const Values& values, const Values& inputs,
                    const PassSettings& settings = {});
BackwardPass backward(const Network& network, const Values& values, const ForwardPass& pass,
                      const Values& logit_gradient, const PassSettings& settings = {});

Values part(const Values& values, Slice slice);

}  // namespace digitlab::reference
