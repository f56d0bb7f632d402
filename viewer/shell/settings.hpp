#pragma once

namespace digitlab::viewer {

// What is remembered between runs, as viewer.json in the user's config folder.
struct Settings {
  int window_width = 1600;  // at 100% scale
  int window_height = 900;
  bool full_screen = false;
  float zoom = 1.0f;  // of the whole interface, on top of the desktop's scale
  bool sounds = false;

  float brush = 0.06f;  // its width, as a fraction of the canvas's
  bool grid = false;
  bool every_layer = false;
  bool connections = true;

  bool operator==(const Settings&) const = default;
};

inline constexpr float kSmallestZoom = 0.75f;
inline constexpr float kLargestZoom = 3.0f;

// The defaults if there is no file. A damaged one is an Error.
Settings load_settings();

// Keys that this version does not know stay in the file.
void save_settings(const Settings& settings);

}  // namespace digitlab::viewer
