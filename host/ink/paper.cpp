#include "host/ink/paper.hpp"

#include <algorithm>

#include "host/ink/contrast.hpp"
#include "host/ink/levels.hpp"
#include "host/ink/pieces.hpp"
#include "host/ink/pix.hpp"
#include "host/ink/ruling.hpp"
#include "host/ink/surroundings.hpp"

namespace digitlab {
namespace {

// Anything weaker than this, or than so many times the paper's grain, is not writing.
constexpr int kFaintestInk = 14;
constexpr int kLeastInkOverGrain = 5;
constexpr int kDarkestStain = 50;

// A pen presses unevenly, so each pixel is held against the strongest ink near it. A stroke then
// ends where it has faded to about half, however faint or blurred it is.
InkImage thresholded(const Contrast& contrast, const InkLevels& levels) {
  const double weakest_peak = std::clamp<double>(7 * levels.grain, 0.55 * levels.ink, levels.ink);
  InkImage ink = dilated(contrast.image, contrast.pen_radius);
  std::ranges::transform(
      contrast.image.pixels, ink.pixels, ink.pixels.begin(), [&](int pixel, int nearby) {
        const double peak = std::max<double>(nearby - levels.paper, weakest_peak);
        const double share = (pixel - levels.paper) / peak;
        return std::clamp((share - 0.38) / 0.2, 0.0, 1.0) * 255;
      });
  return ink;
}

// Writing is strong enough, and has edges. What fades away gradually is a stain if it is faint,
// and a shadow if it comes in from outside.
bool is_writing(const Piece& piece, const InkImage& contrast, const InkLevels& levels) {
  const int step = std::max(contrast.box().longer_side() / 36, 12);
  const auto at = [&](int x, int y) -> int {
    return contrast.at(std::clamp(x, 0, contrast.width - 1), std::clamp(y, 0, contrast.height - 1));
  };
  Levels strengths;
  Levels drops;
  for (const Run& run : piece.runs) {
    for (int x = run.left, y = run.y; x < run.right; ++x) {
      strengths.add(at(x, y));
      drops.add(at(x, y) - std::min({at(x, y), at(x - step, y), at(x + step, y), at(x, y - step),
                                     at(x, y + step)}));
    }
  }
  const int strength = strengths.quantile(0.9) - levels.paper;
  const bool has_edges = drops.quantile(0.9) - levels.grain > 0.45 * strength;
  return strength > 0.4 * levels.ink &&
         (has_edges || (strength > kDarkestStain && !touches_border(piece.box, contrast)));
}

// Dust is small and round; even a tiny digit is much longer than its pen is wide.
bool is_speck(const Piece& piece, const InkImage& image) {
  const int size = piece.box.longer_side();
  const int side = std::min(image.width, image.height);
  if (size * 8 > side) return false;
  return size < std::max(10, side / 60) || piece.area > 0.4 * size * size;
}

void remove_surroundings(InkImage& contrast, const InkLevels& levels) {
  const int level = levels.paper + std::max(levels.ink / 4, 3 * levels.grain);
  const Piece outer = surroundings(find_pieces(contrast, level), contrast);
  if (outer.runs.empty()) return;
  InkImage mask(contrast.width, contrast.height);
  fill(outer, mask, 255);
  // Their blurred fringe goes too.
  for (const Piece& piece : find_pieces(dilated(mask, 3), 1)) fill(piece, contrast, levels.paper);
}

}  // namespace

InkImage lifted_ink(const InkImage& brightness) {
  Contrast contrast = contrast_with_paper(brightness);
  const int ruling = remove_ruling(contrast.image);
  const InkLevels with_surroundings(contrast.image);
  remove_surroundings(contrast.image, with_surroundings);

  // A dark desk or a printed line may outshine a pencil, so the levels are taken again without
  // them. Their remains must not pass for faint writing.
  const InkLevels levels(contrast.image);
  const int remains = std::min(std::max(ruling, with_surroundings.ink / 3), kDarkestStain);
  const int faintest =
      std::max({kFaintestInk, kLeastInkOverGrain * with_surroundings.grain, remains});
  if (levels.ink < faintest) return {brightness.width, brightness.height};

  InkImage ink = thresholded(contrast, levels);
  bool blank = true;
  for (const Piece& piece : find_pieces(ink, 1)) {
    if (!is_writing(piece, contrast.image, levels)) {
      fill(piece, ink, 0);
    } else if (!is_speck(piece, ink)) {
      blank = false;
    }
  }
  if (blank) std::ranges::fill(ink.pixels, 0);
  return ink;
}

}  // namespace digitlab
