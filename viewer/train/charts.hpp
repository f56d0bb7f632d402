#pragma once

#include <filesystem>

#include "viewer/train/focus.hpp"
#include "viewer/widgets/file_chooser.hpp"
#include "viewer/widgets/rect.hpp"

namespace digitlab::viewer {

struct App;

// The card with the loss and the accuracy of every model that is switched on.
class Charts {
 public:
  void show(Rect area, App& app, const Workspace& workspace, const Focus& focus);

 private:
  void show_export(Rect& header, Rect area, App& app, const Workspace& workspace);

  int axis_ = 0;
  FileChooser chooser_;
  bool exports_picture_ = false;
  std::filesystem::path picture_;  // waits for the dialog to have gone from the screen
  int frames_to_wait_ = 0;
};

}  // namespace digitlab::viewer
