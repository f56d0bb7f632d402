#pragma once

#include <string>
#include <vector>

#include "host/bench/wording.hpp"
#include "viewer/style/theme.hpp"

namespace digitlab::viewer {

// What one report, this machine's or a saved one, holds of the recipe and job on show.
struct Side {
  const bench::Report& report;
  const bench::Subject& subject;
  bench::Job job;
  int batch = bench::main_batch(report, subject, job);
  std::vector<bench::Series> series = bench::series_of(report, subject.recipe, job);

  bool saved() const { return !report.file.empty(); }

  std::string name_of(const bench::Setup& setup) const {
    return (saved() ? "saved: " : "") + bench::in_words(setup);
  }

  // A hue for each machine's CPU and GPU. The emulator's is grey, and fp32 is dimmer than mixed.
  ImU32 color_of(const bench::Setup& setup) const {
    const ImU32 hue = color::kSeries[saved() ? 2 + setup.on_gpu() : setup.on_cpu()];
    if (!setup.on_cpu() && !setup.on_gpu()) return color::kFaint;
    return setup.precision == Precision::fp32 ? mix(hue, color::kCard, 0.45f) : hue;
  }
};

}  // namespace digitlab::viewer
