#pragma once

#include <string>
#include <vector>

#include "host/dataset/samples.hpp"

// Sets and models agree on classes by name, never by position.

namespace digitlab {

using ClassNames = std::vector<std::string>;

// Whole numbers first and by value, then the other names alphabetically.
void sort_classes(ClassNames& classes);

// Those of `classes` that are not among `known`.
ClassNames missing_from(const ClassNames& known, const ClassNames& classes);

// True for "0", "1", "2" and so on, which may be mere positions.
bool is_numbering(const ClassNames& classes);

// Turns indices into `from` into indices into `to`. A sample of a class that `to` lacks is an
// Error that names the samples as `name`.
void relabel(Samples& samples, const std::string& name, const ClassNames& from,
             const ClassNames& to);

}  // namespace digitlab
