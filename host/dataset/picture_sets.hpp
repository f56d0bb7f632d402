#pragma once

#include <filesystem>

#include "host/dataset/classes.hpp"

// What stroke files and folders of pictures share as data sets.

namespace digitlab {

// An Error if so many samples are more than a set can hold.
void require_room_for(std::size_t samples, Shape shape, const std::filesystem::path& source);

// The sorted classes of samples that each name their own.
ClassNames distinct_classes(ClassNames labels, const std::filesystem::path& source);

std::vector<std::int32_t> class_indices(const ClassNames& labels, const ClassNames& classes);

}  // namespace digitlab
