#pragma once

#include <optional>
#include <string>
#include <vector>

#include "host/model/model_store.hpp"
#include "viewer/widgets/file_chooser.hpp"

namespace digitlab::viewer {

// A drop-down list of the user's models and the shipped ones, and a way to any other file.
class ModelPicker {
 public:
  // Returns a name or file, once, when the user has chosen.
  std::optional<std::string> show(std::string_view current, float width);

 private:
  std::vector<StoredModel> models_;  // as they were when the list opened
  FileChooser chooser_;
};

}  // namespace digitlab::viewer
