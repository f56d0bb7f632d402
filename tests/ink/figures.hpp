#pragma once

#include <cmath>
#include <numbers>
#include <vector>

#include "host/ink/ink_image.hpp"

// Digits as strokes, 100 high, and canvases with them on.

namespace digitlab::test {

using Strokes = std::vector<Stroke>;

inline Stroke arc(double from_turn, double to_turn) {
  Stroke stroke;
  for (int i = 0; i <= 24; ++i) {
    const double angle = 2 * std::numbers::pi * std::lerp(from_turn, to_turn, i / 24.0);
    stroke.push_back({32 + 32 * std::cos(angle), 50 + 50 * std::sin(angle)});
  }
  return stroke;
}

inline Strokes zero() { return {arc(0, 1)}; }
inline Strokes one() { return {{{6, 0}, {0, 100}}}; }
inline Strokes seven() { return {{{0, 0}, {62, 0}, {22, 100}}}; }
inline Strokes open_four() { return {{{10, 0}, {0, 56}, {44, 56}}, {{58, 10}, {54, 100}}}; }
inline Strokes five_with_loose_bar() {
  return {{{12, 14}, {8, 48}, {36, 42}, {56, 56}, {56, 84}, {32, 100}, {2, 92}},
          {{30, 2}, {78, 0}}};
}

inline Strokes placed(Strokes strokes, double x, double y, double scale = 1.0) {
  for (Stroke& stroke : strokes) {
    for (PenPoint& point : stroke) point = {x + scale * point.x, y + scale * point.y};
  }
  return strokes;
}

inline InkImage canvas(const std::vector<Strokes>& figures, double pen_width = 6) {
  InkImage image(480, 400);
  for (const Strokes& strokes : figures) draw_strokes(image, strokes, pen_width);
  return image;
}

}  // namespace digitlab::test
