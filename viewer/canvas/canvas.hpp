#pragma once

#include <string_view>
#include <vector>

#include "host/ink/sketch.hpp"
#include "viewer/gl/image.hpp"
#include "viewer/shell/tab.hpp"

namespace digitlab::viewer {

struct App;

// A square to draw on with the mouse. What is drawn is in sketch(): its ink() is for reading, its
// strokes() for keeping, and its revision() tells when either has changed.
class Canvas {
 public:
  explicit Canvas(App& app) : app_(app) {}

  // Takes the pointer and the keys, and draws the canvas in the largest square of `area`. Read the
  // sketch after this call, and the answer is in the same frame as the stroke.
  void show(Rect area, std::string_view prompt = "Draw a digit here");

  // Undo, redo, grid and clear, at the right end of a row such as a card's header.
  void show_tools(Rect row);

  // Frames a region of the sketch's ink with a caption. Call it after show(), in the same card.
  void draw_box(const Region& region, std::string_view caption, ImU32 color) const;

  // Whether a stroke is under way.
  bool drawing() const { return button_ != kNoButton; }

  Sketch& sketch() { return sketch_; }
  const Sketch& sketch() const { return sketch_; }

  static std::vector<Shortcut> shortcuts();

 private:
  static constexpr int kNoButton = -1;

  void follow_pointer();
  void follow_keys();
  void clear();
  void resize_brush(float steps);
  void draw_grid() const;
  void draw_brush() const;
  double brush_width(bool erases) const;
  PenPoint point_at(ImVec2 screen) const;

  App& app_;
  Sketch sketch_;
  Image image_;
  int shown_revision_ = -1;
  bool blank_ = true;
  Rect square_;
  int button_ = kNoButton;
};

}  // namespace digitlab::viewer
