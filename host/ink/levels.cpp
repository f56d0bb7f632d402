#include "host/ink/levels.hpp"

namespace digitlab {

Levels::Levels(std::span<const std::uint8_t> pixels) {
  for (const std::uint8_t pixel : pixels) add(pixel);
}

Levels Levels::of_border(const InkImage& image) {
  Levels levels;
  for (int x = 0; x < image.width; ++x) {
    for (const int y : {0, image.height - 1}) levels.add(image.at(x, y));
  }
  for (int y = 0; y < image.height; ++y) {
    for (const int x : {0, image.width - 1}) levels.add(image.at(x, y));
  }
  return levels;
}

int Levels::of_strongest(double count) const {
  int level = 255;
  for (int reached = counts_[level]; level > 0 && reached < count;) reached += counts_[--level];
  return level;
}

InkImage inverted(InkImage image) {
  for (std::uint8_t& pixel : image.pixels) pixel = 255 - pixel;
  return image;
}

}  // namespace digitlab
