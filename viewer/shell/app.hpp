#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "host/dataset/samples.hpp"
#include "viewer/shell/messages.hpp"
#include "viewer/shell/options.hpp"
#include "viewer/shell/settings.hpp"
#include "viewer/shell/sounds.hpp"
#include "viewer/widgets/rect.hpp"

namespace digitlab::viewer {

// What the status bar says of the network on show. The chosen tab sets it in each frame.
struct NetworkStatus {
  bool shared = false;     // CUDA writes the GL buffers
  std::string why_upload;  // otherwise
  double seconds = 0.0;    // of the last inference

  const char* path() const {
    return shared ? "Drawn from buffers shared with CUDA" : "Drawn from uploaded buffers";
  }
};

// A request that the Draw tab show something.
struct Showing {
  std::string model;              // a name or file; empty keeps the present model
  std::optional<Samples> sample;  // exactly one, with its label if it has one
  std::string caption;            // such as "mnist test sample 247"
};

// A request that a part of this frame be saved as a PNG file.
struct Capture {
  Rect area;
  std::filesystem::path file;
};

// What the tabs share. It belongs to the main thread, and outlives them.
struct App {
  const Options& options;
  Settings& settings;
  Messages& messages;

  // For the main thread's quick work. A worker opens its own, with options.device.open().
  OpenedDevice device;
  Sounds sounds;

  std::string tab;  // the chosen one's name; set it to change tabs
  std::optional<NetworkStatus> status;
  std::optional<Showing> showing;
  std::vector<Capture> captures;

  Backend& backend() const { return *device.backend; }

  void play(Sound sound) {
    if (settings.sounds) sounds.play(sound);
  }
  void show_in_draw_tab(Showing what) {
    showing = std::move(what);
    tab = "draw";
  }
};

}  // namespace digitlab::viewer
