#pragma once

#include <span>
#include <string>
#include <vector>

#include "host/model/recipe_settings.hpp"

namespace digitlab {

// One of the things that a comparison compares.
struct Contender {
  std::string name;
  Recipe recipe;
};

// Each recipe under the shared settings, in every combination of the variations. A variation is
// "KEY=a,b,c", or "KEY=a;b;c" where a value has commas of its own, as layers do. Names are unique.
std::vector<Contender> contenders_of(std::span<const Recipe> recipes,
                                     std::span<const Setting> settings,
                                     std::span<const std::string> variations);

}  // namespace digitlab
