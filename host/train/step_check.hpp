#pragma once

#include "host/runtime/devices.hpp"

namespace digitlab {

// How one training step on a device differs from the same step on the CPU in fp32.
struct StepCheck {
  Format format = Format::f32;
  double loss_error = 0.0;    // relative
  double update_error = 0.0;  // the length of the updates' difference, over that of the CPU's

  bool passed() const {
    const double tolerance = format == Format::f32 ? 1e-3 : 0.1;
    return loss_error <= tolerance && update_error <= tolerance;
  }
};

// The step is a small convolutional network's, with batch norm, dropout and augmentation.
StepCheck check_step(Backend& device, const Execution& execution, Backend& cpu);

}  // namespace digitlab
