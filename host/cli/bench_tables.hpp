#pragma once

#include <span>

#include "host/bench/report.hpp"
#include "host/cli/framework/terminal.hpp"

namespace digitlab::cli {

// The first report was just measured; the others are saved ones to lay beside it. Each setup is
// shown in detail at `batches`, or if there are none, at the recipe's own.
void show_reports(std::span<const bench::Report> reports, std::span<const int> batches,
                  Terminal& terminal);

}  // namespace digitlab::cli
