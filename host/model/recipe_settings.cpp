#include "host/model/recipe_settings.hpp"

#include <algorithm>
#include <map>

#include "host/model/recipe_file.hpp"
#include "host/model/recipe_keys.hpp"
#include "host/support/error.hpp"
#include "host/support/words.hpp"

namespace digitlab {
namespace {

// A rate that suits one optimiser is useless or ruinous for another.
void forget_optimizer_settings(Recipe& recipe) {
  const Recipe defaults;
  recipe.lr = recipe.momentum = recipe.beta2 = recipe.epsilon = recipe.weight_decay = std::nullopt;
  recipe.beta1 = defaults.beta1;
  recipe.adam_lr = defaults.adam_lr;
  recipe.muon_steps = defaults.muon_steps;
}

constexpr OutputFunction kSigmoidOutput{false, ActivationKind::sigmoid};

bool fits(const Objective& objective) {
  return objective.output.softmax || objective.loss == LossKind::squared_error ||
         (objective.loss == LossKind::binary_cross_entropy && objective.output == kSigmoidOutput);
}

void mend_objective(Recipe& recipe, bool output_given, bool loss_given) {
  Objective& objective = recipe.objective;
  if (fits(objective)) return;
  const bool binary = objective.loss == LossKind::binary_cross_entropy;
  if (output_given && loss_given) {
    throw UsageError("loss '{}' needs output {}, not '{}'; 'squared-error' takes any output",
                     recipe_key("loss").get(recipe),
                     binary ? "'sigmoid' or 'softmax'" : "'softmax'",
                     recipe_key("output").get(recipe));
  }
  if (loss_given) {
    objective.output = binary ? kSigmoidOutput : OutputFunction{};
  } else {
    objective.loss = objective.output == kSigmoidOutput ? LossKind::binary_cross_entropy
                                                        : LossKind::squared_error;
  }
}

std::string flags_for(const RecipeKey& key, const std::string& value) {
  if (key.kind == KeyKind::flag) {
    return fmt::format(" --{}{}", key.name, value == "true" ? "" : "=false");
  }
  const bool repeats = key.kind == KeyKind::sets && !value.empty();
  std::string flags;
  for (const std::string& word : repeats ? split_words(value, "\n") : std::vector{value}) {
    flags +=
        fmt::format(" --{}{}{}", key.name, word.starts_with('-') ? "=" : " ", shell_word(word));
  }
  return flags;
}

// A recipe from a file is spelled out against the plainest built-in one: the file may have changed.
Recipe base_of(const Recipe& recipe) {
  const auto& all = built_in_recipes();
  const bool built_in = std::ranges::find(all, recipe.name, &BuiltInRecipe::name) != all.end();
  return load_recipe(built_in ? recipe.name : "mlp");
}

}  // namespace

Recipe with_settings(Recipe recipe, std::span<const Setting> settings) {
  std::map<std::string_view, std::string> values;
  for (const Setting& setting : settings) {
    const RecipeKey& key = recipe_key(setting.key);
    std::string& value = values[key.name];
    if (key.kind != KeyKind::sets) value.clear();
    for (const std::string& line : split_words(setting.value, "\n")) {
      value += (value.empty() ? "" : "\n") + line;
    }
  }
  // The table lists the optimiser before the settings that belong to it.
  for (const RecipeKey& key : recipe_keys()) {
    if (!values.contains(key.name)) continue;
    const Optimizer before = recipe.optimizer;
    key.set(recipe, values[key.name]);
    if (recipe.optimizer != before) forget_optimizer_settings(recipe);
  }
  mend_objective(recipe, values.contains("output"), values.contains("loss"));
  return recipe;
}

bool same_settings(const Recipe& a, const Recipe& b) {
  return std::ranges::all_of(recipe_keys(),
                             [&](const RecipeKey& key) { return key.get(a) == key.get(b); });
}

std::vector<Setting> settings_to_reach(
    const Recipe& recipe, const std::function<Recipe(std::span<const Setting>)>& outcome) {
  const Recipe wanted = with_optimizer_defaults(recipe);
  std::vector<Setting> settings;
  Recipe reached = with_optimizer_defaults(outcome(settings));
  for (const RecipeKey& key : recipe_keys()) {
    const std::string value = key.get(wanted);
    if (value == key.get(reached)) continue;
    settings.push_back({std::string(key.name), value});
    reached = with_optimizer_defaults(outcome(settings));
  }
  return settings;
}

std::string as_flags(std::span<const Setting> settings) {
  std::string flags;
  for (const Setting& setting : settings)
    flags += flags_for(recipe_key(setting.key), setting.value);
  return flags;
}

std::string train_command(const Recipe& recipe) {
  const Recipe base = base_of(recipe);
  const auto outcome = [&](std::span<const Setting> some) { return with_settings(base, some); };
  return "digitlab train " + base.name + as_flags(settings_to_reach(recipe, outcome));
}

}  // namespace digitlab
