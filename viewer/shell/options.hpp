#pragma once

#include <string>
#include <vector>

#include "host/exchange/pixel_scale.hpp"
#include "host/train/device_choice.hpp"

namespace digitlab::viewer {

// The command line. What is empty or 0 was not given.
struct Options {
  DeviceChoice device;
  std::string tab = "draw";
  std::vector<std::string> models;
  PixelScale pixel_scale = PixelScale::automatic;  // of those models
  std::string input;
  std::string screenshot;
  int width = 0;
  int height = 0;
  bool timings = false;
};

}  // namespace digitlab::viewer
