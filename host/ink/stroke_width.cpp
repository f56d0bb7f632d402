#include "host/ink/stroke_width.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

#include "host/ink/normalize.hpp"

namespace digitlab {
namespace {

// The work is done on a grid with four cells to each of the 20 pixels that the digit will get,
// and a margin for the strokes to grow into.
constexpr int kDigitCells = 80;
constexpr int kMargin = 8;

// Strokes between these fractions of the digit's size are left as they are.
constexpr double kThinnest = kMnistPenWidth / 20;
constexpr double kThickest = 3.2 / 20;

// Distances count fifths of a cell, which makes a diagonal step very nearly 7.
constexpr int kStep = 5;
constexpr int kDiagonalStep = 7;

// Each cell's distance from the nearest of those that `is_source(index)` picks, up to 255.
template <class IsSource>
InkImage distances(const InkImage& grid, IsSource is_source) {
  InkImage result(grid.width, grid.height);
  const int count = static_cast<int>(grid.pixels.size());
  std::uint8_t* cells = result.pixels.data();
  for (int i = 0; i < count; ++i) cells[i] = is_source(i) ? 0 : 255;
  // One sweep carries distances down and to the right, and one back. Rows may run into each
  // other, as the margin keeps the ink well away from their ends.
  for (const int way : {1, -1}) {
    const int row = way * grid.width;
    int i = way > 0 ? grid.width + 1 : count - grid.width - 2;
    for (int previous = cells[i - way]; i >= 0 && i < count; i += way) {
      const int diagonal = std::min(cells[i - row - 1], cells[i - row + 1]) + kDiagonalStep;
      const int above = std::min<int>({cells[i], diagonal, cells[i - row] + kStep});
      previous = std::min(above, previous + kStep);
      cells[i] = previous;
    }
  }
  return result;
}

// Makes each cell 0 or 255. A hairline covers little of its cells, so the threshold follows the
// level at which most of the ink lies.
void binarize(InkImage& grid) {
  std::int64_t sum = 1;
  std::int64_t squares = 0;
  for (const int cell : grid.pixels) {
    sum += cell;
    squares += cell * cell;
  }
  const std::uint8_t threshold = squares * 2 / (sum * 5);
  for (std::uint8_t& cell : grid.pixels) cell = cell > threshold ? 255 : 0;
}

// A long stroke's area is its width times half its outline. Counting the sides of cells
// overstates an outline by 4 / pi, on average over all directions.
double mean_width(const InkImage& grid) {
  const std::vector<std::uint8_t>& cells = grid.pixels;
  int area = 0;
  int sides = 1;
  for (std::size_t i = grid.width; i < cells.size(); ++i) {
    area += cells[i] != 0;
    sides += (cells[i] != cells[i - 1]) + (cells[i] != cells[i - grid.width]);
  }
  return 2.0 * area / (sides * std::numbers::pi / 4);
}

// The coverage of a cell whose centre lies `depth` inside an edge.
std::uint8_t coverage(int depth) { return std::clamp(128 + depth * 255 / kStep, 0, 255); }

void thicken(InkImage& grid, double growth) {
  const InkImage away = distances(grid, [&](int i) { return grid.pixels[i] != 0; });
  const int edge = std::lround((growth + 0.5) * kStep);
  std::ranges::transform(away.pixels, grid.pixels.begin(), [edge](int distance) {
    return distance ? coverage(edge - distance) : 255;
  });
}

// Peels the strokes, but spares the ink round their middle lines so that thin parts do not break.
void thin(InkImage& grid, double peel, double spared_width) {
  const InkImage depth = distances(grid, [&](int i) { return grid.pixels[i] == 0; });
  const InkImage off_middle = distances(grid, [&](int i) {
    const std::uint8_t here = depth.pixels[i];
    return here > kDiagonalStep && std::ranges::all_of(std::array{1, grid.width}, [&](int step) {
             return here >= std::max(depth.pixels[i - step], depth.pixels[i + step]);
           });
  });
  const int edge = std::lround((peel + 0.5) * kStep);
  const int spared = std::lround(spared_width / 2 * kStep);
  for (std::size_t i = 0; i < grid.pixels.size(); ++i) {
    const int inside = std::max(depth.pixels[i] - edge, spared - off_middle.pixels[i]);
    grid.pixels[i] = std::min(grid.pixels[i], coverage(inside));
  }
}

InkImage on_grid(const InkImage& image, const Box& box) {
  const double cell = 1.0 * box.longer_side() / kDigitCells;
  const int columns = static_cast<int>(std::ceil(box.width / cell)) + 2 * kMargin;
  const int rows = static_cast<int>(std::ceil(box.height / cell)) + 2 * kMargin;
  const Region region{box.x - kMargin * cell, box.y - kMargin * cell, columns * cell, rows * cell};
  InkImage grid = resampled(image, region, columns, rows);
  binarize(grid);
  for (int y = 0; y < rows; ++y) grid.at(0, y) = grid.at(columns - 1, y) = 0;
  for (int x = 0; x < columns; ++x) grid.at(x, 0) = grid.at(x, rows - 1) = 0;

  return grid;
}

}  // namespace

double stroke_width_share(const InkImage& image, const Box& box) {
  return mean_width(on_grid(image, box)) / kDigitCells;
}

InkImage with_mnist_stroke_width(const InkImage& image, const Box& box) {
  InkImage grid = on_grid(image, box);
  // The digit grows and shrinks with its strokes; the path of the pen stays.
  const double width = mean_width(grid);
  const double path_size = kDigitCells - width;
  const double thinnest = path_size * kThinnest / (1 - kThinnest);
  const double thickest = path_size * kThickest / (1 - kThickest);
  if (width < thinnest) thicken(grid, (thinnest - width) / 2);
  if (width > thickest) thin(grid, (width - thickest) / 2, thinnest);
  return grid;
}

}  // namespace digitlab
