#include "host/ink/surroundings.hpp"

#include <algorithm>

namespace digitlab {
namespace {

// The band along the border, as a share of the picture's shorter side.
constexpr double kBand = 0.18;

// How many of its pixels are within `depth` of the border.
int area_near_border(const Piece& piece, const InkImage& image, int depth) {
  int area = piece.area;
  for (const Run& run : piece.runs) {
    if (run.y < depth || run.y >= image.height - depth) continue;
    area -= std::max(std::min(run.right, image.width - depth) - std::max(run.left, depth), 0);
  }
  return area;
}

bool keeps_to_border(const Piece& piece, const InkImage& image) {
  const Box& box = piece.box;
  if (!touches_border(box, image)) return false;
  const int band = kBand * std::min(image.width, image.height);
  if (area_near_border(piece, image, band) < 0.75 * piece.area) return false;
  // A 0 that fills the picture stays in the band too, but it goes all round and barely touches.
  const bool keeps_to_one_side = 3 * box.width < image.width || 3 * box.height < image.height;
  return keeps_to_one_side || area_near_border(piece, image, 1) > 1.2 * box.longer_side();
}

// A 1 at the end of a number, or the loose bar of a 5.
bool belongs_to(const Piece& piece, const Piece& writing, const InkImage& image) {
  const Box& box = piece.box;
  const int height = writing.box.height;
  if (box.longer_side() > 1.5 * height || 2 * height < image.height) return false;
  const bool stands_level =
      2 * box.height > height && united(box, writing.box).height < 1.4 * height;
  return stands_level ? area_near_border(piece, image, 1) < 0.9 * box.height
                      : gap_between(piece, writing) < 0.15 * height;
}

}  // namespace

bool touches_border(const Box& box, const InkImage& image) {
  return box.x == 0 || box.y == 0 || box.right() == image.width || box.bottom() == image.height;
}

Piece surroundings(const std::vector<Piece>& pieces, const InkImage& image) {
  std::vector<const Piece*> outer;
  const Piece* writing = nullptr;
  for (const Piece& piece : pieces) {
    if (keeps_to_border(piece, image)) {
      outer.push_back(&piece);
    } else if (!writing || piece.area > writing->area) {
      writing = &piece;
    }
  }
  Piece all;
  for (const Piece* piece : outer) {
    if (!writing || !belongs_to(*piece, *writing, image)) all.add(*piece);
  }
  return all;
}

}  // namespace digitlab
