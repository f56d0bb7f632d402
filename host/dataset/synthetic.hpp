#pragma once

#include "host/dataset/dataset.hpp"

namespace digitlab {

// 28 x 28 digits drawn from the stroke templates of data/digits.toml, each deformed in its own way.
// They are the same at every call.
Dataset make_synthetic(bool test_only);

// More of them. Streams 0 and 1 are the set's two splits.
Samples synthetic_digits(int stream, int count);

}  // namespace digitlab
