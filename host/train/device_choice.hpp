#pragma once

#include <string>

#include "host/runtime/devices.hpp"

namespace digitlab {

// Where and how the user asked to compute.
struct DeviceChoice {
  std::string device = "auto";  // as open_device takes it
  int threads = 0;
  Execution execution;

  OpenedDevice open() const { return open_device(device, threads); }
};

// "fp32" or "mixed".
inline const char* precision_name(Format format) {
  return format == Format::f32 ? "fp32" : "mixed";
}

}  // namespace digitlab
