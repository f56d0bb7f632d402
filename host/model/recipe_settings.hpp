#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "host/model/recipe.hpp"

namespace digitlab {

// A recipe key and its value, as the user typed them.
struct Setting {
  std::string key;
  std::string value;
};

// The recipe with these keys changed, in whatever order they come.
// - A new optimiser brings its own rate and other settings, but for those given here.
// - An output or a loss that comes alone brings a partner that fits it.
// - Repeats of `data` or `test-data` are joined; of any other key, the last counts.
// A wrong key, value or pair is a UsageError.
Recipe with_settings(Recipe recipe, std::span<const Setting> settings);

// Whether two recipes agree in every key. Their names may differ.
bool same_settings(const Recipe& a, const Recipe& b);

// The fewest settings for which `outcome` gives this recipe.
std::vector<Setting> settings_to_reach(
    const Recipe& recipe, const std::function<Recipe(std::span<const Setting>)>& outcome);

// As a shell takes them, each after a space: " --layers 'dense 50, relu' --lr 0.1".
std::string as_flags(std::span<const Setting> settings);

// The shell command that trains this recipe: "digitlab train mlp --layers 'dense 50, relu'".
std::string train_command(const Recipe& recipe);

}  // namespace digitlab
