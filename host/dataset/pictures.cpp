#include "host/dataset/pictures.hpp"

#include <algorithm>
#include <cmath>

namespace digitlab {
namespace {

constexpr int kSide = 28;

// The longer side of the box around a picture's ink.
int ink_extent(const std::uint8_t* picture) {
  int top = kSide;
  int bottom = 0;
  int left = kSide;
  int right = 0;
  for (int y = 0; y < kSide; ++y) {
    for (int x = 0; x < kSide; ++x) {
      if (picture[y * kSide + x] < 32) continue;
      top = std::min(top, y);
      bottom = std::max(bottom, y + 1);
      left = std::min(left, x);
      right = std::max(right, x + 1);
    }
  }
  return std::max(bottom - top, right - left);
}

}  // namespace

std::optional<Shape> square_picture(int values) {
  const int side = static_cast<int>(std::lround(std::sqrt(std::max(values, 0))));
  if (values < kFewestPixels || std::int64_t{side} * side != values) return std::nullopt;
  return Shape{side, side, 1};
}

bool looks_like_handwriting(const Samples& samples) {
  if (samples.shape != Shape{kSide, kSide, 1} || samples.bytes.empty()) return false;
  const std::size_t count = samples.count();
  const std::size_t looks = std::min<std::size_t>(count, 200);
  std::size_t boxed = 0;
  for (std::size_t look = 0; look < looks; ++look) {
    const int extent = ink_extent(&samples.bytes[look * count / looks * kSide * kSide]);
    if (extent >= 17 && extent <= 26) ++boxed;
  }
  return 10 * boxed >= 8 * looks;
}

}  // namespace digitlab
