#pragma once

#include "host/plan/arena.hpp"

namespace digitlab {

// Appends the operations that replace one weight matrix's gradient with Muon's step: its momentum,
// with every singular value brought near one. `start` lacks only its count and output.
void append_muon(Plan& plan, MuonMomentum start, int rows, int columns, int iterations,
                 Format format, Arena& arena);

}  // namespace digitlab
