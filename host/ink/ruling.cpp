#include "host/ink/ruling.hpp"

#include <algorithm>
#include <vector>

#include "host/ink/contrast.hpp"
#include "host/ink/levels.hpp"
#include "host/ink/orientation.hpp"
#include "host/ink/pieces.hpp"

namespace digitlab {
namespace {

// A line is followed through cells this wide and a pixel high, moving up or down a row at most.
constexpr int kCellWidth = 4;
constexpr double kLeastSpan = 0.55;

InkImage marked_cells(const InkImage& contrast, std::uint8_t level) {
  InkImage cells((contrast.width + kCellWidth - 1) / kCellWidth, contrast.height);
  for (int y = 0; y < contrast.height; ++y) {
    for (int x = 0; x < contrast.width; ++x) {
      cells.at(x / kCellWidth, y) |= contrast.at(x, y) >= level;
    }
  }
  return cells;
}

// The length of the longest path that ends at each cell, coming from the left (way 1) or the right
// (way -1). A path survives a gap, at a price.
std::vector<int> path_lengths(const InkImage& cells, int way) {
  const int gap_price = std::max(cells.width / 16, 2);
  std::vector<int> lengths(cells.pixels.size());
  std::vector<int> before(cells.height + 2);
  std::vector<int> now = before;
  for (int x = way > 0 ? 0 : cells.width - 1; x >= 0 && x < cells.width; x += way) {
    for (int y = 0; y < cells.height; ++y) {
      const int longest = std::max({before[y], before[y + 1], before[y + 2]});
      now[y + 1] = cells.at(x, y) ? longest + 1 : std::max(longest - gap_price, 0);
      lengths[y * cells.width + x] = now[y + 1];
    }
    std::swap(before, now);
  }
  return lengths;
}

// A line's pixels in one column, up and down to where they fade.
struct Crossing {
  int x;
  int top;
  int bottom;
  int peak;
};

struct Line {
  bool crosses() const { return span > 0.95; }

  std::vector<Crossing> crossings;
  double span = 0.0;  // as a share of the picture's width
  int thickness = 0;
  int strength = 0;
};

Line measured_line(const Piece& path, const InkImage& contrast, std::uint8_t level) {
  std::vector<std::vector<int>> rows(contrast.width);
  for (const Run& run : path.runs) {
    for (int x = run.left * kCellWidth; x < std::min(run.right * kCellWidth, contrast.width); ++x) {
      if (contrast.at(x, run.y) >= level) rows[x].push_back(run.y);
    }
  }
  Line line{.span = 1.0 * path.box.width * kCellWidth / contrast.width};
  Levels thicknesses;
  Levels peaks;
  for (int x = path.box.x * kCellWidth; x < contrast.width; ++x) {
    int done = 0;
    for (const int y : rows[x]) {
      if (y < done) continue;
      Crossing crossing{x, y, y, 0};
      while (crossing.top > 0 && contrast.at(x, crossing.top - 1) >= level) --crossing.top;
      for (done = crossing.top; done < contrast.height && contrast.at(x, done) >= level; ++done) {
        crossing.peak = std::max<int>(crossing.peak, contrast.at(x, done));
      }
      crossing.bottom = done;
      line.crossings.push_back(crossing);
      thicknesses.add(std::min(crossing.bottom - crossing.top, 255));
      peaks.add(crossing.peak);
    }
  }
  line.thickness = thicknesses.quantile(0.4);
  line.strength = peaks.quantile(0.4);
  return line;
}

// The thin, roughly level lines that run across most of the picture.
std::vector<Line> long_lines(const InkImage& contrast, std::uint8_t level) {
  InkImage cells = marked_cells(contrast, level);
  const std::vector<int> leftwards = path_lengths(cells, 1);
  const std::vector<int> rightwards = path_lengths(cells, -1);
  for (std::size_t i = 0; i < cells.pixels.size(); ++i) {
    cells.pixels[i] &= leftwards[i] + rightwards[i] > kLeastSpan * cells.width;
  }
  std::vector<Line> lines;
  for (const Piece& path : find_pieces(cells, 1)) {
    Line line = measured_line(path, contrast, level);
    if (line.thickness * 12 < contrast.width) lines.push_back(std::move(line));
  }
  return lines;
}

// Where a stroke crosses or follows a line, the line looks thicker or stronger than it is. One that
// stops short may be mostly stroke, so it is held to the strength of the rest, which is returned.
int rub_out(const std::vector<Line>& lines, InkImage& contrast, int paper) {
  Levels strengths;
  for (const Line& line : lines) strengths.add(line.strength);
  const int usual = lines.empty() ? paper : strengths.quantile(0.4);
  for (const Line& line : lines) {
    const int strength = line.crosses() ? line.strength : std::min(line.strength, usual);
    for (const Crossing& crossing : line.crossings) {
      if (crossing.bottom - crossing.top > 1.3 * line.thickness + 1.5) continue;
      if (crossing.peak > 1.6 * strength) continue;
      for (int y = crossing.top; y < crossing.bottom; ++y) contrast.at(crossing.x, y) = paper;
    }
  }
  return usual - paper;
}

}  // namespace

// A digit cropped tightly has long strokes too, so a line as strong as the ink needs more against
// it: several like it, or a picture too wide for one digit.
int remove_ruling(InkImage& contrast) {
  const InkLevels levels(contrast);
  const int level = std::min(levels.paper + std::max({4, 3 * levels.grain, levels.ink / 6}), 255);
  const auto is_faint = [&](const Line& line) {
    return line.strength - levels.paper < 0.6 * levels.ink;
  };

  std::vector<Line> rules = long_lines(contrast, level);
  double total_span = 0.0;
  for (const Line& line : rules) total_span += 1.0 * line.crossings.size() / contrast.width;
  const bool many = total_span > 2.8;
  const bool suspect = total_span > 1.9 || contrast.width > 1.25 * contrast.height;
  std::erase_if(rules, [&](const Line& line) {
    const bool hairline = line.crosses() && line.thickness * 25 < contrast.width;
    const bool printed = many || (line.span > 0.8 && is_faint(line)) || (hairline && suspect);
    return !printed;
  });
  const int strength = rub_out(rules, contrast, levels.paper);

  InkImage turned = transposed(contrast);
  std::vector<Line> uprights = long_lines(turned, level);
  const bool squared = many && uprights.size() > 4;
  std::erase_if(uprights, [&](const Line& line) {
    const bool printed = squared || (line.crosses() && (!rules.empty() || is_faint(line)));
    return !printed;
  });
  rub_out(uprights, turned, levels.paper);
  contrast = transposed(turned);
  return strength;
}

}  // namespace digitlab
