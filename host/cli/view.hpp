#pragma once

#include <filesystem>

// The viewer is a program of its own, so that the command line needs no OpenGL.

namespace digitlab::cli {

inline constexpr const char* kViewerRemedy = "build it with the CMake option DIGITLAB_VIEWER=ON";

// The viewer that belongs to this program: `digitlab-emulated` has `digitlab-viewer-emulated`.
std::filesystem::path viewer_program();

// Whether the arguments are for the viewer: `view` comes first, or no command does.
bool asks_for_viewer(int argc, char** argv);

// Becomes the viewer, which parses its own flags. It returns, with the exit status, only if it
// cannot.
int become_viewer(int argc, char** argv);

}  // namespace digitlab::cli
