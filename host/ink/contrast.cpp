#include "host/ink/contrast.hpp"

#include <algorithm>
#include <cmath>

#include "host/ink/levels.hpp"
#include "host/ink/pix.hpp"
#include "host/ink/surroundings.hpp"

// Apart from `brightness`, images here hold darkness, so that ink is high and paper low.

namespace digitlab {
namespace {

constexpr int kSmallestSmoothedSide = 300;
constexpr int kSmallestSearchedSide = 16;
constexpr int kSearchRadius = 2;

// As levels of contrast.
constexpr int kDarkestShadow = 166;
constexpr int kNoisyGrain = 6;

// What a pen twice as wide must make up in contrast: shadows are wide, and strokes narrow.
constexpr double kWidthDiscount = 0.82;

int shorter_side(const InkImage& image) { return std::min(image.width, image.height); }

// How much brighter the surroundings of the picture's edges are than the edges themselves. Paper
// outweighs ink around a stroke narrower than `radius`, so this is positive for dark ink and
// negative for light. The edge of a shadow or a sheet adds nothing either way.
double edge_lean(const InkImage& brightness, int radius) {
  const InkImage mean = blurred(brightness, std::max(radius, 1));
  std::int64_t lean = 0;
  std::int64_t edges = 1;
  // A tight crop leaves slivers of paper along the border, which would look like strokes.
  const int margin = shorter_side(brightness) / 10 + 1;
  for (int y = margin; y < brightness.height - margin; ++y) {
    for (int x = margin; x < brightness.width - margin; ++x) {
      const int here = brightness.at(x, y);
      for (const int other : {brightness.at(x - 1, y), brightness.at(x, y - 1)}) {
        const int weight = (here - other) * (here - other);
        lean += weight * (2 * mean.at(x, y) - here - other);
        edges += weight;
      }
    }
  }
  return 0.5 * lean / edges;
}

// Strokes too wide to lean either way are settled by there being more paper than ink, overall and
// along the border, and by most ink being dark.
bool has_dark_ink(const InkImage& picture) {
  const int reduction = shorter_side(picture) / kSmallestSmoothedSide;
  const InkImage brightness = reduction > 1 ? scaled(picture, 1.0 / reduction) : picture;
  const Levels all(brightness.pixels);
  const int darkest = all.quantile(0.02);
  const int lightest = all.quantile(0.98);
  const int paper = Levels::of_border(brightness).quantile(0.5) + 3 * all.quantile(0.5);
  const int side = shorter_side(brightness);
  return edge_lean(brightness, side / 30) + 0.2 * edge_lean(brightness, side / 8) +
             0.03 * (paper - 2 * (darkest + lightest)) + 0.02 * (lightest - darkest) >=
         0;
}

// Light falls on paper and ink alike, so their ratio is what stays the same in shadow. Where there
// is little light the ratio is mostly noise, and is damped.
InkImage contrast_between(const InkImage& marked, const InkImage& bare) {
  const int least_light = std::max(24, (255 - Levels(bare.pixels).quantile(0.1)) / 2);
  InkImage result(marked.width, marked.height);
  std::ranges::transform(
      marked.pixels, bare.pixels, result.pixels.begin(), [least_light](int pixel, int paper) {
        return std::max(pixel - paper, 0) * 255 / std::max(255 - paper, least_light);
      });
  return result;
}

// Halves the picture again and again, to find the size at which narrow marks stand out most.
int pen_radius(InkImage darkness) {
  int best_radius = kSearchRadius;
  double best_score = 0.0;
  double discount = 1.0;
  for (int radius = kSearchRadius; shorter_side(darkness) >= kSmallestSearchedSide; radius *= 2) {
    const InkLevels levels(contrast_between(darkness, opened(darkness, kSearchRadius)));
    const double score = discount * (levels.ink - 2 * levels.grain);
    if (score > best_score) {
      best_score = score;
      best_radius = radius;
    }
    darkness = scaled(darkness, 0.5);
    discount *= kWidthDiscount;
  }
  return best_radius;
}

// The paper without its strokes. A patch much wider than the pen is a shadow or the desk, unless it
// lies within the picture and is darker than shadows get.
InkImage bare_paper(const InkImage& darkness, int pen_radius) {
  const int widest = std::max(shorter_side(darkness) / 4, 2 * pen_radius);
  InkImage paper = opened(darkness, std::clamp(4 * pen_radius, widest / 8, widest));
  const InkImage around = opened(darkness, widest);
  for (const Piece& patch : find_pieces(contrast_between(paper, around), kDarkestShadow)) {
    if (touches_border(patch.box, paper)) continue;
    for (const Run& run : patch.runs) {
      std::copy_n(&around.at(run.left, run.y), run.right - run.left, &paper.at(run.left, run.y));
    }
  }
  return paper;
}

Contrast contrast_of(const InkImage& darkness) {
  const int radius = pen_radius(darkness);
  return {contrast_between(darkness, bare_paper(darkness, radius)), radius};
}

}  // namespace

Contrast contrast_with_paper(const InkImage& brightness) {
  InkImage darkness = has_dark_ink(brightness) ? inverted(brightness) : brightness;
  if (shorter_side(darkness) >= kSmallestSmoothedSide) darkness = blurred(darkness, 1);
  Contrast contrast = contrast_of(darkness);
  const InkLevels levels(contrast.image);
  const bool noisy = levels.grain > kNoisyGrain && levels.ink < 14 * levels.grain;
  return noisy ? contrast_of(blurred(blurred(darkness, 1), 1)) : contrast;
}

InkLevels::InkLevels(const InkImage& contrast) {
  const Levels levels(contrast.pixels);
  paper = levels.quantile(0.4);
  grain = paper - levels.quantile(0.1);
  // Even a small digit has this many pixels along the middle of its strokes.
  ink = levels.of_strongest(contrast.box().longer_side() / 3.0) - paper;
}

}  // namespace digitlab
