#pragma once

#include "host/dataset/dataset.hpp"

namespace digitlab {

// 28 x 28 marks that are no digit, all labelled kNoClass: joined to a set of digits, they teach a
// network to be unsure of them. They are the same at every call.
Dataset make_scribbles();

}  // namespace digitlab
