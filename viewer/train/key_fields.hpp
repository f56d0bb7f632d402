#pragma once

#include <optional>
#include <string>

#include "host/model/recipe_keys.hpp"

// Rows of a form, at the cursor: a name on the left, and its control on the right.

namespace digitlab::viewer {

// Returns the key's new value as text, once, when the user has changed it.
std::optional<std::string> show_key_field(const RecipeKey& key, const Recipe& recipe);

void show_device_field(std::string& device);

}  // namespace digitlab::viewer
