#pragma once

#include <vector>

#include "host/ink/strokes.hpp"
#include "host/train/evaluation.hpp"

// What a model of two features answers all over their plane.

namespace digitlab {

// The region that holds the points, with a margin. Here y points up.
Region plane_around(const Samples& points);

// The answers at the centres of `side` by `side` cells, row by row from the top.
std::vector<Prediction> decision_boundary(Inference& inference, const Model& model,
                                          const Region& plane, int side);

}  // namespace digitlab
