#pragma once

#include "host/dataset/catalogue.hpp"
#include "host/support/error.hpp"
#include "host/support/reporter.hpp"

namespace digitlab {

// A published set is not in its folder, and could not be put there. The message says how to.
class Unavailable : public Error {
 public:
  using Error::Error;
};

// A set's files, after downloading those that are missing. Only whole, checked files ever appear
// in the folder, and a file that is there is never replaced.
IdxSet fetch(const CatalogueEntry& entry, bool test_only, Reporter& reporter);

}  // namespace digitlab
