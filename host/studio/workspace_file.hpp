#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include "host/studio/workspace.hpp"

// The Train tab between one start and the next: settings, curves and logs. Weights stay in the
// model files that it names.

namespace digitlab {

std::filesystem::path workspace_file();

// A run that has not ended is left out.
std::string encode_slots(std::span<const Slot> slots);

// None if there is no file. One that cannot be understood is moved aside, and is an Error.
std::vector<Slot> load_slots();

}  // namespace digitlab
