#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace digitlab {

// In any origin and unit, with y pointing down.
struct PenPoint {
  double x = 0.0;
  double y = 0.0;

  bool operator==(const PenPoint&) const = default;
};

// From pen down to pen up.
using Stroke = std::vector<PenPoint>;

struct Drawing {
  std::vector<Stroke> strokes;
  std::string label;  // empty if it has none
  int line = 0;       // of the file that it was read from, counting from 1
};

// A rectangle whose sides need not lie between pixels.
struct Region {
  double x = 0.0;
  double y = 0.0;
  double width = 0.0;
  double height = 0.0;
};

bool has_points(std::span<const Stroke> strokes);

// The smallest region that holds every point.
Region bounds(std::span<const Stroke> strokes);

// The strokes moved and scaled, keeping their proportions, to just fit in the middle of `region`.
std::vector<Stroke> fitted(std::span<const Stroke> strokes, const Region& region);

// Whether the name ends in .jsonl, in any letter case.
bool is_stroke_file(const std::filesystem::path& path);

// A .jsonl file has one drawing a line: {"label": 7, "strokes": [[[x, y], ...], ...]}.
std::vector<Drawing> read_drawings(const std::filesystem::path& path);

// The same from a file's contents. `path` is what messages call it.
std::vector<Drawing> parse_drawings(std::string_view contents, const std::filesystem::path& path);

// One line of such a file, with its line end.
std::string drawing_line(const Drawing& drawing);

// A valid line with another label, and all its other keys.
std::string relabelled_line(std::string_view line, const std::string& label);

}  // namespace digitlab
