#pragma once

#include <atomic>
#include <chrono>
#include <future>
#include <optional>
#include <thread>
#include <utility>

#include "host/support/reporter.hpp"
#include "viewer/shell/pacing.hpp"

namespace digitlab::viewer {

// Work on a thread of its own, which wakes the window as it advances and when it ends. Starting
// other work, or destroying the task, asks the old work to stop and waits for it.
template <class Result>
class Task {
 public:
  // `work` takes a Reporter& and returns the Result.
  template <class Work>
  void start(Work work) {
    cancel();
    fraction_ = 0.0f;
    std::packaged_task<Result(Reporter&)> task(std::move(work));
    result_ = task.get_future();
    thread_ = std::jthread([this, task = std::move(task)](const std::stop_token& stop) mutable {
      Progress progress(fraction_, stop);
      task(progress);
      wake();
    });
  }

  // Unlike cancel(), it does not wait.
  void request_stop() { thread_.request_stop(); }

  void cancel() {
    thread_ = {};
    result_ = {};
  }

  // True from start() until take() has given the result.
  bool running() const { return result_.valid(); }
  float fraction() const { return fraction_; }

  // The result, once, when it is ready. What the work threw is thrown here.
  std::optional<Result> take() {
    if (!running() || result_.wait_for(std::chrono::seconds(0)) != std::future_status::ready) {
      return std::nullopt;
    }
    return result_.get();
  }

 private:
  class Progress : public Reporter {
   public:
    Progress(std::atomic<float>& fraction, std::stop_token stop)
        : fraction_(fraction), stop_(std::move(stop)) {}

    void progress(std::string_view /*task*/, double fraction,
                  std::string_view /*detail*/) override {
      constexpr double kVisibleStep = 0.04;  // every frame takes time from the work
      if (fraction >= fraction_ && fraction < fraction_ + kVisibleStep) return;
      fraction_ = static_cast<float>(fraction);
      wake();
    }
    bool stop_requested() override { return stop_.stop_requested(); }

   private:
    std::atomic<float>& fraction_;
    std::stop_token stop_;
  };

  std::atomic<float> fraction_ = 0.0f;
  std::future<Result> result_;
  std::jthread thread_;
};

}  // namespace digitlab::viewer
