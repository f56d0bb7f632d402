#pragma once

#include "host/dataset/catalogue.hpp"
#include "host/dataset/dataset.hpp"
#include "host/dataset/idx_set.hpp"

namespace digitlab {

// Fills in the samples and classes. With `published`, the files must be that set's very own.
Dataset read_idx_set(const IdxSet& set, bool test_only, const CatalogueEntry* published = nullptr);

}  // namespace digitlab
