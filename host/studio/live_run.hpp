#pragma once

#include <condition_variable>
#include <functional>
#include <memory>
#include <mutex>
#include <thread>
#include <vector>

#include "host/studio/run_recorder.hpp"
#include "host/train/device_choice.hpp"

namespace digitlab {

// How far a run is to go before it pauses.
enum class Stride { none, step, epoch, all };

// How a run is to end before its last step. Of two that are asked for, the later one here counts.
enum class Ending {
  save,       // scored and saved, as with --steps
  interrupt,  // saved as a partial file, as with Ctrl-C
  discard,
};

// The flags that make a command compute in just this way: " --device cpu --threads 2".
std::string device_flags(const DeviceInfo& device, const Execution& execution);

// A training run on a thread of its own. No call but the destructor waits for that thread, and
// nothing that goes wrong on it is thrown: the record tells.
class LiveRun {
 public:
  // `record` holds the recipe and the command, and the curves and log to go on from.
  LiveRun(RunStart start, DeviceChoice device, RunRecord record, Stride stride, double speed = 0.0);
  LiveRun(const LiveRun&) = delete;
  LiveRun& operator=(const LiveRun&) = delete;
  ~LiveRun();  // interrupts it

  void go(Stride stride);
  void set_speed(double steps_per_second);  // 0 is as fast as it can
  void end(Ending ending);
  void wait();  // for the end, which must have been asked for or be on its way

  std::shared_ptr<const RunRecord> record() const;

 private:
  struct Orders {
    std::vector<Stride> strides;
    double speed = 0.0;
    std::optional<Ending> ending;
  };

  void order(const std::function<void(Orders&)>& change);
  void work(const RunStart& start, const DeviceChoice& choice);
  void drive(Run& run, Backend& backend);
  Orders take_orders(double longest_wait);
  void conclude(Run& run, Ending ending);
  void publish(RunState state);

  RunRecorder recorder_;  // the thread's own

  mutable std::mutex mutex_;  // guards the next three
  Orders orders_;
  bool new_orders_ = true;
  std::shared_ptr<const RunRecord> published_;
  std::condition_variable ordered_;

  std::jthread thread_;
};

}  // namespace digitlab
