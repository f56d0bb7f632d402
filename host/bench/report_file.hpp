#pragma once

#include <filesystem>
#include <string>

#include <nlohmann/json_fwd.hpp>

#include "host/bench/report.hpp"

namespace digitlab::bench {

// All of a report, and what follows from it. docs/bench.md lists the keys.
nlohmann::ordered_json report_json(const Report& report);

// A row for each result.
std::string report_csv(const Report& report);

// Throws unless save_report could write there.
void require_savable(const std::filesystem::path& path);

// As CSV or JSON, by the extension.
void save_report(const std::filesystem::path& path, const Report& report);

// Reads back what report_json gave.
Report load_report(const std::filesystem::path& path);

}  // namespace digitlab::bench
