#include "host/ink/paper.hpp"

#include <algorithm>

#include "host/ink/contrast.hpp"
#include "host/ink/levels.hpp"
#include "host/ink/pieces.hpp"
#include "host/ink/pix.hpp"
#include "host/ink/ruling.hpp"

namespace digitlab {
namespace {

// Anything weaker than this, or than so many times the paper's grain, is not writing.
constexpr int kFaintestInk = 14;
constexpr int kLeastInkOverGrain = 6;

// A pen presses unevenly, so each pixel is held against the strongest ink near it. A stroke then
// ends where it has faded to about half, however faint or blurred it is.
InkImage thresholded(const Contrast& contrast, const InkLevels& levels) {
  const double weakest_peak = std::max(0.55 * levels.ink, 7.0 * levels.grain);
  InkImage ink = dilated(contrast.image, contrast.pen_radius);
  std::ranges::transform(
      contrast.image.pixels, ink.pixels, ink.pixels.begin(), [&](int pixel, int nearby) {
        const double peak = std::max<double>(nearby - levels.paper, weakest_peak);
        const double share = (pixel - levels.paper) / peak;
        return std::clamp((share - 0.38) / 0.2, 0.0, 1.0) * 255;
      });
  return ink;
}

int strength(const Piece& piece, const InkImage& contrast) {
  Levels levels;
  for (const Run& run : piece.runs) {
    for (int x = run.left; x < run.right; ++x) levels.add(contrast.at(x, run.y));
  }
  return levels.quantile(0.9);
}

// The edge of the sheet, the desk beyond it or a window's frame: it lies along the picture's
// border, where a digit at most touches it.
bool lines_the_border(const Piece& piece, const InkImage& image) {
  int contact = 0;
  for (const Run& run : piece.runs) {
    const bool outer_row = run.y == 0 || run.y == image.height - 1;
    contact += outer_row ? run.right - run.left : (run.left == 0) + (run.right == image.width);
  }
  return contact > 0.75 * piece.box.longer_side();
}

// Dust is small and round; even a tiny digit is much longer than its pen is wide.
bool is_speck(const Piece& piece, const InkImage& image) {
  const int size = piece.box.longer_side();
  if (size * 8 > std::min(image.width, image.height)) return false;
  return size < 10 || piece.area > 0.45 * size * size;
}

void erase(const Piece& piece, InkImage& image) {
  for (const Run& run : piece.runs) {
    std::fill_n(&image.at(run.left, run.y), run.right - run.left, 0);
  }
}

// Rubs out what lines the border, unless there is nothing else. Returns whether it did.
bool remove_border(const std::vector<Piece>& pieces, InkImage& contrast) {
  const auto is_border = [&](const Piece& piece) { return lines_the_border(piece, contrast); };
  const auto fills_picture = [&](const Piece& piece) {
    return piece.area > 0.2 * contrast.pixels.size() && pieces.size() == 1;
  };
  bool removed = false;
  for (const Piece& piece : pieces) {
    if (!is_border(piece) || fills_picture(piece)) continue;
    erase(piece, contrast);
    removed = true;
  }
  return removed;
}

bool is_blank(const InkLevels& levels) {
  return levels.ink < std::max(kFaintestInk, kLeastInkOverGrain * levels.grain);
}

}  // namespace

InkImage lifted_ink(const InkImage& brightness) {
  const InkImage blank(brightness.width, brightness.height);
  Contrast contrast = contrast_with_paper(brightness);
  remove_ruling(contrast.image);
  InkLevels levels(contrast.image);
  if (is_blank(levels)) return blank;
  // A dark desk would outshine a pencil, so the levels are taken again without it.
  if (remove_border(find_pieces(contrast.image, levels.paper + levels.ink / 3), contrast.image)) {
    levels = InkLevels(contrast.image);
    if (is_blank(levels)) return blank;
  }

  InkImage ink = thresholded(contrast, levels);
  bool has_writing = false;
  for (const Piece& piece : find_pieces(ink, 1)) {
    if (strength(piece, contrast.image) - levels.paper < 0.4 * levels.ink) {
      erase(piece, ink);
    } else if (!is_speck(piece, ink)) {
      has_writing = true;
    }
  }
  return has_writing ? ink : blank;
}

}  // namespace digitlab
