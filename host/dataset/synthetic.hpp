#pragma once

#include "host/dataset/dataset.hpp"

namespace digitlab {

// 28 x 28 digits drawn from the stroke templates of data/digits.toml, each deformed in its own way.
// They are the same at every call.
Dataset make_synthetic(bool test_only);

}  // namespace digitlab
