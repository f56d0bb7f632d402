#pragma once

#include <span>

#include "viewer/bench/sides.hpp"
#include "viewer/widgets/rect.hpp"

// The cards of the Bench tab. This machine's side, if there is one, comes first.

namespace digitlab::viewer {

void show_headline(Rect area, const Side& side);

// Time and throughput against the batch.
void show_sweep(Rect area, std::span<const Side> sides);

// Every setup at one batch.
void show_setups(Rect area, std::span<const Side> sides);

// `plan` is the user's choice of PlanStyle.
void show_profile(Rect area, const Side& side, int& plan);

// As items at the cursor.
void describe_machine(const bench::Report& report);

}  // namespace digitlab::viewer
