#pragma once

#include <memory>
#include <string>
#include <vector>

#include "host/bench/request.hpp"

namespace digitlab::bench {

// The back ends that a request asks for, open, and the setups that they offer.
class BenchDevices {
 public:
  explicit BenchDevices(const Request& request);

  // For each device, the likeliest to be fastest comes first unless the request has its own order.
  const std::vector<Setup>& setups() const { return setups_; }
  Backend& backend(const Setup& setup) const;

  bool has_emulated() const;
  const std::string& why_no_gpu() const { return why_no_gpu_; }

  // Names, start-up times, and the peak in each precision that is in use, measured now.
  std::vector<Hardware> describe(double seconds) const;

 private:
  struct Device {
    Hardware hardware;
    std::unique_ptr<Backend> backend;
  };

  void add_cpus(const Request& request);
  void add(const std::string& name, int threads, const Request& request);

  std::vector<Device> devices_;
  std::vector<Setup> setups_;
  std::string why_no_gpu_;
};

}  // namespace digitlab::bench
