#include "host/bench/wording.hpp"

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <map>

#include <fmt/format.h>

namespace digitlab::bench {
namespace {

std::string with_threads(const std::string& device, int threads) {
  if (threads == 0) return device;
  return fmt::format("{}, {} thread{}", device, threads, threads == 1 ? "" : "s");
}

}  // namespace

std::string three_figures(double value) {
  if (value >= 99.95) return fmt::to_string(fmt::group_digits(std::llround(value)));
  return fmt::format("{:.{}f}", value, value >= 9.995 ? 1 : 2);
}

std::string duration(double microseconds) {
  if (microseconds < 999.5) return three_figures(microseconds) + " µs";
  if (microseconds < 999.5e3) return three_figures(microseconds / 1e3) + " ms";
  return three_figures(microseconds / 1e6) + " s";
}

std::string ratio_in_words(double ratio) { return three_figures(ratio) + "x"; }

const char* in_words(Job job) { return job == Job::train ? "training" : "inference"; }

std::string in_words(const Setup& setup) {
  return fmt::format("{}, {}, {}", with_threads(setup.device, setup.threads),
                     name_of(setup.precision), name_of(setup.plan));
}

std::string in_words(const Cell& cell) {
  return fmt::format("{} {}, batch {}, {}", cell.recipe, in_words(cell.job), cell.batch,
                     in_words(cell.setup));
}

std::string in_words(const Hardware& hardware) {
  std::string text = with_threads(hardware.name, hardware.threads);
  if (hardware.device != "cpu") text += "; started in " + duration(1e6 * hardware.startup_seconds);
  const char* lead = "; GEMM peak";
  for (const Precision precision : {Precision::fp32, Precision::mixed}) {
    if (const auto peak = hardware.peak(precision)) {
      text += fmt::format("{} {} GFLOP/s {}", lead, three_figures(*peak), name_of(precision));
      lead = ",";
    }
  }
  return text;
}

std::string crossover_in_words(const Headline& headline) {
  if (!headline.crossover) return "behind at the largest batch timed";
  if (*headline.crossover == headline.least_batch) return "ahead at every batch timed";
  return fmt::format("overtakes at batch {}", *headline.crossover);
}

std::string origin_of(const Report& report) {
  if (report.file.empty()) return "this machine";
  return "saved: " + std::filesystem::path(report.file).filename().string();
}

std::string agreement_in_words(const Report& report) {
  double worst = 0.0;
  for (const Agreement& agreement : report.agreements) {
    if (!agreement.holds()) {
      return fmt::format(
          "{} on {} DIFFERS from the CPU in fp32 (logits by {:.1e}, gradients by "
          "{:.1e}), so it was not timed",
          agreement.recipe, in_words(agreement.setup), agreement.logit_error,
          agreement.update_error);
    }
    worst = std::max(worst, agreement.logit_error);
  }
  if (report.agreements.empty()) return "nothing was checked";
  return fmt::format("logits and gradients agree with the CPU's in fp32 (logits within {:.1e})",
                     worst);
}

std::vector<std::string> omissions_in_words(const Report& report) {
  std::map<std::string, std::vector<Cell>> by_reason;
  for (const Omission& omission : report.omissions) {
    by_reason[omission.reason].push_back(omission.cell);
  }
  std::vector<std::string> lines;
  for (const auto& [reason, cells] : by_reason) {
    const std::string more = cells.size() > 1 ? fmt::format(" and {} more", cells.size() - 1) : "";
    lines.push_back(fmt::format("{}{}: {}", in_words(cells.front()), more, reason));
  }
  return lines;
}

}  // namespace digitlab::bench
