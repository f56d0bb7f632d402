#include "host/bench/bench_devices.hpp"

#include <algorithm>

#include "host/bench/measure.hpp"
#include "host/support/error.hpp"
#include "host/support/stopwatch.hpp"

namespace digitlab::bench {
namespace {

std::vector<Precision> precisions_for(const DeviceInfo& info, const Request& request) {
  const std::vector<Precision> usual{Precision::automatic, Precision::fp32};
  std::vector<Precision> precisions;
  for (const Precision asked : request.precisions.empty() ? usual : request.precisions) {
    // Another device may have what this one lacks.
    if (asked == Precision::mixed && info.narrow == Format::f32) continue;
    precisions.push_back(storage_format(info, asked) == Format::f32 ? Precision::fp32
                                                                    : Precision::mixed);
  }
  return precisions;
}

}  // namespace

BenchDevices::BenchDevices(const Request& request) : why_no_gpu_("none was asked for") {
  for (const std::string& name : request.devices) {
    if (name == "cpu" || name == "auto") add_cpus(request);
    if (name != "cpu") add(name, 0, request);
  }
  if (setups_.empty()) {
    throw Error("{} has no native 16-bit arithmetic to time", devices_.front().hardware.name);
  }
  if (has_emulated()) why_no_gpu_ = "CUDA is emulated on the CPU, and those times are no GPU's";
  if (std::ranges::any_of(setups_, &Setup::on_gpu)) why_no_gpu_.clear();
}

Backend& BenchDevices::backend(const Setup& setup) const {
  const auto runs_it = [&](const Device& device) { return device.hardware.runs(setup); };
  return *std::ranges::find_if(devices_, runs_it)->backend;
}

bool BenchDevices::has_emulated() const {
  return std::ranges::count(setups_, kEmulatedDevice, &Setup::device) > 0;
}

std::vector<Hardware> BenchDevices::describe(double seconds) const {
  std::vector<Hardware> described;
  for (const Device& device : devices_) {
    Hardware& hardware = described.emplace_back(device.hardware);
    for (const Setup& setup : setups_) {
      auto& peak = setup.precision == Precision::fp32 ? hardware.peak_fp32 : hardware.peak_mixed;
      if (peak || !hardware.runs(setup) || setup.device == kEmulatedDevice) continue;
      try {
        const Format format = storage_format(device.backend->info(), setup.precision);
        peak = measure_peak(*device.backend, format, seconds);
      } catch (const Error&) {
        peak.reset();  // A device without room for it may still run small cells.
      }
    }
  }
  return described;
}

void BenchDevices::add_cpus(const Request& request) {
  const std::vector<int> all_and_one{0, 1};
  for (const int threads : request.threads.empty() ? all_and_one : request.threads) {
    add("cpu", threads, request);
  }
}

void BenchDevices::add(const std::string& name, int threads, const Request& request) {
  const Stopwatch startup;
  OpenedDevice opened = open_device(name, threads);
  if (!opened.why_not_cuda.empty()) {
    why_no_gpu_ = opened.why_not_cuda;
    return;
  }
  const DeviceInfo& info = opened.backend->info();
  const Hardware hardware{info.emulated ? kEmulatedDevice : info.id, info.threads, info.name,
                          startup.seconds()};
  if (std::ranges::any_of(setups_, [&](const Setup& old) { return hardware.runs(old); })) return;

  for (const Precision precision : precisions_for(info, request)) {
    for (const PlanStyle plan : request.plans) {
      const Setup setup{hardware.device, hardware.threads, precision, plan};
      if (std::ranges::count(setups_, setup) == 0) setups_.push_back(setup);
    }
  }
  devices_.push_back({hardware, std::move(opened.backend)});
}

}  // namespace digitlab::bench
