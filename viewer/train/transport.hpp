#pragma once

#include <optional>

#include "viewer/data/set_download.hpp"
#include "viewer/train/focus.hpp"

namespace digitlab::viewer {

// The buttons that drive the runs, and their speed. It asks before a run needs a download.
class Transport {
 public:
  void show(Rect row, App& app, Workspace& workspace, Focus& focus);

  // The set that the user is being asked about, if any.
  std::string question() const { return absent_ ? absent_->name : ""; }

 private:
  void go(Workspace& workspace, Stride stride);
  void show_speed(Rect area, Workspace& workspace);
  void show_question(App& app, Workspace& workspace);

  float speed_ = 1.0f;  // the slider's position
  std::optional<DatasetStatus> absent_;
  bool asks_now_ = false;
  Stride asked_stride_ = Stride::all;
  SetDownload download_;
};

// The slider through a model's snapshots, which can also play them.
class TimelineBar {
 public:
  void show(Rect row, const Slot& slot, Focus& focus);

 private:
  std::optional<double> next_frame_;  // when the replay moves on
};

}  // namespace digitlab::viewer
