#include "host/ink/contrast.hpp"

#include <algorithm>
#include <cmath>

#include "host/ink/levels.hpp"
#include "host/ink/pix.hpp"

// Apart from `brightness`, images here hold darkness, so that ink is high and paper low.

namespace digitlab {
namespace {

constexpr int kSmallestSmoothedSide = 300;
constexpr int kSmallestSearchedSide = 16;
constexpr int kSearchRadius = 2;

// What a pen twice as wide must make up in contrast: shadows are wide, and strokes narrow.
constexpr double kWidthDiscount = 0.82;

int shorter_side(const InkImage& image) { return std::min(image.width, image.height); }

// Paper outweighs ink around any stroke, so the stroke's edges, halfway between the two, lie on the
// ink's side of the local mean. The edge of a shadow or a sheet lies on neither side. Strokes too
// wide for that to tell are settled by the picture's border, which is mostly paper.
bool has_dark_ink(const InkImage& brightness) {
  const InkImage mean = blurred(brightness, std::max(shorter_side(brightness) / 8, 1));
  double lean = 0.0;
  double edges = 1.0;
  for (int y = 1; y < brightness.height; ++y) {
    for (int x = 1; x < brightness.width; ++x) {
      const int here = brightness.at(x, y);
      for (const int other : {brightness.at(x - 1, y), brightness.at(x, y - 1)}) {
        const int weight = (here - other) * (here - other);
        lean += weight * (2 * mean.at(x, y) - here - other);
        edges += weight;
      }
    }
  }
  const Levels all(brightness.pixels);
  const int border = Levels::of_border(brightness).quantile(0.5);
  return lean / edges + 0.1 * (2 * border - all.quantile(0.02) - all.quantile(0.98)) >= 0;
}

// Light falls on paper and ink alike, so their ratio is what stays the same in shadow. Where there
// is little light the ratio is mostly noise, and is damped.
InkImage contrast_between(const InkImage& darkness, const InkImage& paper) {
  const int least_light = std::max(24, (255 - Levels(paper.pixels).quantile(0.1)) / 2);
  InkImage result(darkness.width, darkness.height);
  std::ranges::transform(
      darkness.pixels, paper.pixels, result.pixels.begin(), [least_light](int pixel, int bare) {
        return std::max(pixel - bare, 0) * 255 / std::max(255 - bare, least_light);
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

// The paper without its strokes. A patch much wider than the pen is a shadow, unless it is darker
// than shadows get.
InkImage bare_paper(const InkImage& darkness, int pen_radius) {
  const int widest = std::max(shorter_side(darkness) / 4, 2 * pen_radius);
  InkImage paper = opened(darkness, std::clamp(4 * pen_radius, widest / 8, widest));
  const InkImage surroundings = opened(darkness, widest);
  std::ranges::transform(
      paper.pixels, surroundings.pixels, paper.pixels.begin(),
      [](int near, int far) { return 255 - near < 0.35 * (255 - far) ? far : near; });
  return paper;
}

}  // namespace

Contrast contrast_with_paper(const InkImage& brightness) {
  InkImage darkness = has_dark_ink(brightness) ? inverted(brightness) : brightness;
  if (shorter_side(darkness) >= kSmallestSmoothedSide) darkness = blurred(darkness, 1);
  const int radius = pen_radius(darkness);
  return {contrast_between(darkness, bare_paper(darkness, radius)), radius};
}

InkLevels::InkLevels(const InkImage& contrast) {
  const Levels levels(contrast.pixels);
  paper = levels.quantile(0.4);
  grain = paper - levels.quantile(0.1);
  // Even a small digit has this many pixels along the middle of its strokes.
  ink = levels.of_strongest(contrast.box().longer_side() / 3.0) - paper;
}

}  // namespace digitlab
