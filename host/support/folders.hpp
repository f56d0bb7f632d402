#pragma once

#include <filesystem>

// Where the user's things are kept, after the XDG Base Directory Specification. Nothing here
// creates a folder.

namespace digitlab {

std::filesystem::path data_folder();  // named sets; DIGITLAB_DATA overrides it
std::filesystem::path models_folder();
std::filesystem::path drawings_folder();
std::filesystem::path config_folder();

// The folder that holds the running program.
std::filesystem::path program_folder();

}  // namespace digitlab
