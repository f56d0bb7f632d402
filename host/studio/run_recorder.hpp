#pragma once

#include "host/studio/run_record.hpp"
#include "host/train/run.hpp"

namespace digitlab {

// Keeps a run's record up to date, and spends only a small share of the run's time on that.
class RunRecorder : public Reporter {
 public:
  // The curves and the log go on from those of `record`.
  explicit RunRecorder(RunRecord record);

  RunRecord& record() { return record_; }
  void note(std::string_view line) override;

  void begin(Run& run, const DeviceInfo& device);

  // Takes a slice of at most that many steps, and records it.
  void advance(Run& run, std::int64_t most_steps);

  // Brings everything up to the present step, whatever that costs.
  void catch_up(Run& run);

  // Time in which the run was held back is free to look at it.
  void add_idle_time(double seconds) { idle_seconds_ += seconds; }

 private:
  struct Allowance {
    double share = 1.0;  // of the clock
    double due = 0.0;    // on the clock
    std::int64_t step = -1;
  };

  double clock(const Run& run) const { return run.seconds() + idle_seconds_; }
  void observe(Run& run, bool at_any_cost);
  void log_epoch(const Run& run, std::int64_t step_before);
  Curve continued(const Curve& earlier, const Curve& own) const;

  RunRecord record_;
  LearningCurves earlier_;
  std::int64_t step_origin_ = 0;  // of the run's step 0, on the curves
  double time_origin_ = 0.0;
  double idle_seconds_ = 0.0;
  Allowance snapshots_;
  Allowance validations_;
  std::int64_t samples_ = 0;
  Score since_logged_;
};

}  // namespace digitlab
