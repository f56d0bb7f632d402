#pragma once

#include <string>

#include "host/studio/data_glimpse.hpp"

namespace digitlab::viewer {

// A recipe's layers, a row each, with their shapes and sizes.
class LayerEditor {
 public:
  // At the cursor. `data` is null while it is unknown.
  void show(Recipe& recipe, const DataGlimpse* data);

 private:
  void show_row(std::vector<Layer>& layers, std::size_t place, const LayerRow* shape);

  std::size_t refused_place_ = 0;
  std::string refusal_;  // of what was typed there
};

}  // namespace digitlab::viewer
