#pragma once

#include <vector>

#include "host/ink/ink_image.hpp"

namespace digitlab {

// The pixels of row `y` from `left` up to, but without, `right`.
struct Run {
  int y;
  int left;
  int right;
};

// Some of an image's ink. Work on runs grows with the ink, not with the paper.
struct Piece {
  void add(const Run& run);
  void add(const Piece& other);

  std::vector<Run> runs;
  Box box;
  int area = 0;
};

// The connected patches of pixels of at least `level`. Touching at a corner connects.
std::vector<Piece> find_pieces(const InkImage& image, int level);

// About the shortest distance between the two.
double gap_between(const Piece& first, const Piece& second);

// Sets the piece's pixels.
void fill(const Piece& piece, InkImage& image, std::uint8_t level);

// The piece's box of the image, without any other ink.
InkImage cut_out(const Piece& piece, const InkImage& image);

}  // namespace digitlab
