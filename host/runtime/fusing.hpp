#pragma once

#include <memory>

#include "host/runtime/devices.hpp"

namespace digitlab {

// A back end that can merge a plan's operations further.
class FusingBackend : public Backend {
 public:
  // A tensor that the plan writes only for its own operations to read may be left unwritten.
  virtual std::unique_ptr<Program> compile_fused(const Plan& plan) = 0;
};

// In the plain style, every back end runs the operations one by one.
inline std::unique_ptr<Program> compile(Backend& backend, const Plan& plan, PlanStyle style) {
  auto* fusing = style == PlanStyle::fused ? dynamic_cast<FusingBackend*>(&backend) : nullptr;
  return fusing != nullptr ? fusing->compile_fused(plan) : backend.compile(plan);
}

}  // namespace digitlab
