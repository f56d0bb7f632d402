#include "host/studio/decision_boundary.hpp"

#include <algorithm>

namespace digitlab {

Region plane_around(const Samples& points) {
  Stroke all;
  for (std::size_t i = 0; i + 1 < points.floats.size(); i += 2) {
    all.push_back({points.floats[i], points.floats[i + 1]});
  }
  const Region tight = bounds({&all, 1});
  const double width = tight.width > 0 ? 1.1 * tight.width : 1.0;
  const double height = tight.height > 0 ? 1.1 * tight.height : 1.0;
  return {tight.x + (tight.width - width) / 2, tight.y + (tight.height - height) / 2, width,
          height};
}

std::vector<Prediction> decision_boundary(Inference& inference, const Model& model,
                                          const Region& plane, int side) {
  Samples cells{.shape = model.network.input()};
  for (int row = 0; row < side; ++row) {
    for (int column = 0; column < side; ++column) {
      cells.floats.push_back(static_cast<float>(plane.x + plane.width * (column + 0.5) / side));
      cells.floats.push_back(
          static_cast<float>(plane.y + plane.height * (side - row - 0.5) / side));
      cells.labels.push_back(kNoClass);
    }
  }
  return evaluate(model, inference.logits(cells), cells.labels).predictions;
}

}  // namespace digitlab
