#pragma once

#include "host/cli/framework/command_line.hpp"
#include "host/train/device_choice.hpp"

namespace digitlab::cli {

// --device, --precision, --plan and --threads.
void declare_device_flags(Flags& flags, DeviceChoice& choice);

}  // namespace digitlab::cli
