#include "tests/reference/gather.hpp"

#include <algorithm>
#include <cmath>
#include <complex>
#include <numbers>

namespace digitlab::reference {
namespace {

// x + iy, so that a rotation is a product.
using Place = std::complex<double>;

// Which number of a sample's random stream decides what.
enum Draw { shift_x, shift_y, thickness, rotation, shear, zoom_x, zoom_y, first_knot };

constexpr int kKnots = 5;
constexpr double kDegree = std::numbers::pi / 180;

// A knot's weight falls smoothly from 1 to 0 over the distance to the next.
double knot_weight(double distance) {
  const double d = std::min(std::abs(distance), 1.0);
  return 1 - 3 * d * d + 2 * d * d * d;
}

class Warp {
 public:
  Warp(const Gather& gather, std::int64_t step, int row)
      : limits_(gather.augmentation),
        shape_(gather.shape),
        random_(gather.seed, Purpose::distortion, step, row) {}

  double value(std::span<const double> picture, int element) const {
    const int pixel = element / shape_.channels;
    const int x = pixel % shape_.width;
    const int y = pixel / shape_.width;
    return sample(picture, affine(x, y) + elastic(x, y), element % shape_.channels);
  }

 private:
  double draw(int which) const { return random_.symmetric(which); }

  // About the centre: undoes the shift, then slants, turns and zooms.
  Place affine(int x, int y) const {
    const Place centre((shape_.width - 1) / 2.0, (shape_.height - 1) / 2.0);
    Place p = Place(x, y) - centre - double{limits_.shift} * Place(draw(shift_x), draw(shift_y));
    p += p.imag() * std::tan(limits_.shear * draw(shear) * kDegree);
    p *= std::polar(1.0, limits_.rotation * draw(rotation) * kDegree);
    return centre + Place(p.real() / (1 + limits_.scale * draw(zoom_x)),
                          p.imag() / (1 + limits_.scale * draw(zoom_y)));
  }

  // The knots span the picture from edge to edge.
  Place elastic(int x, int y) const {
    const double u = (x + 0.5) / shape_.width * (kKnots - 1);
    const double v = (y + 0.5) / shape_.height * (kKnots - 1);
    Place offset;
    for (int row = 0; row < kKnots; ++row) {
      for (int column = 0; column < kKnots; ++column) {
        const int knot = first_knot + row * kKnots + column;
        const Place move(draw(knot), draw(knot + kKnots * kKnots));
        offset += limits_.elastic * knot_weight(u - column) * knot_weight(v - row) * move;
      }
    }
    return offset;
  }

  // Bilinear, then moved towards the darkest or the lightest of the four pixels.
  double sample(std::span<const double> picture, Place at, int channel) const {
    Values corners;
    double blend = 0;
    for (int corner = 0; corner < 4; ++corner) {
      const int x = static_cast<int>(std::floor(at.real())) + corner % 2;
      const int y = static_cast<int>(std::floor(at.imag())) + corner / 2;
      const bool inside = x >= 0 && x < shape_.width && y >= 0 && y < shape_.height;
      corners.push_back(inside ? picture[(y * shape_.width + x) * shape_.channels + channel] : 0);
      blend += corners.back() * (1 - std::abs(at.real() - x)) * (1 - std::abs(at.imag() - y));
    }
    const double amount = limits_.thickness * draw(thickness);
    const double extreme = amount > 0 ? std::ranges::max(corners) : std::ranges::min(corners);
    return (1 - std::abs(amount)) * blend + std::abs(amount) * extreme;
  }

  Augmentation limits_;
  Shape shape_;
  RandomStream random_;
};

}  // namespace

Batch batch_at(const Gather& gather, std::int64_t step, const Values& samples,
               std::span<const std::int32_t> labels) {
  const int size = gather.shape.size();
  const int steps_per_epoch = (gather.count - 1) / gather.batch + 1;
  const int first = static_cast<int>(step % steps_per_epoch) * gather.batch;
  const RandomStream order(gather.seed, Purpose::order, step / steps_per_epoch);
  Batch batch;
  for (int row = 0; row < std::min(gather.batch, gather.count - first); ++row) {
    const int index = gather.shuffle ? order.permute(first + row, gather.count) : first + row;
    const auto picture = std::span(samples).subspan(index * size, size);
    const Warp warp(gather, step, row);
    const RandomStream noise(gather.seed, Purpose::noise, step, row);
    for (int element = 0; element < size; ++element) {
      const double value = warp.value(picture, element) * gather.scaling.scale +
                           double{gather.augmentation.noise} * noise.bell(element);
      const double ink = gather.scaling.binarize ? static_cast<double>(value > 0.5) : value;
      batch.inputs.push_back(ink * gather.scaling.gain + gather.scaling.offset);
    }
    batch.labels.push_back(labels[index]);
  }
  return batch;
}

}  // namespace digitlab::reference
