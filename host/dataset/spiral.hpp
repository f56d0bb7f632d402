#pragma once

#include "host/dataset/dataset.hpp"

namespace digitlab {

// One arm for each class, winding out to radius 1; a sample is the floats x and y. Each split has
// `points` on every arm, and `noise` is the deviation of their angle, in radians.
Dataset make_spiral(const SpiralSettings& settings);

}  // namespace digitlab
