#pragma once

#include <algorithm>
#include <cmath>
#include <optional>

#include <fmt/ranges.h>

#include "host/model/recipe_keys.hpp"
#include "host/support/error.hpp"
#include "host/support/suggest.hpp"
#include "host/support/words.hpp"

// How each type of Recipe member turns into text and back. Only the table of keys uses these.

namespace digitlab::keys {

// One member of a recipe, to read or to write.
template <class Value>
struct Field {
  const Value& (*read)(const Recipe&);
  Value& (*write)(Recipe&);

  const Value& operator()(const Recipe& recipe) const { return read(recipe); }
  Value& operator()(Recipe& recipe) const { return write(recipe); }
};

// The member at the end of a chain of member pointers.
template <auto... Chain>
inline constexpr Field kField{+[](const Recipe& recipe) -> auto& { return (recipe.*....*Chain); },
                              +[](Recipe& recipe) -> auto& { return (recipe.*....*Chain); }};

inline constexpr double kUnbounded = HUGE_VAL;

struct Range {
  double minimum;
  double maximum;
};

template <class Number>
Number number_within(std::string_view name, Range range, std::string_view text) {
  const std::optional<Number> value = spelled_number<Number>(text);
  if (value && std::isfinite(*value) && *value >= static_cast<Number>(range.minimum) &&
      *value <= static_cast<Number>(range.maximum)) {
    return *value;
  }
  throw UsageError(
      "{} must be a {} {}, not '{}'", name, std::is_integral_v<Number> ? "whole number" : "number",
      range.maximum == kUnbounded ? fmt::format("of at least {}", range.minimum)
                                  : fmt::format("from {} to {}", range.minimum, range.maximum),
      text);
}

inline std::size_t choice_among(std::string_view name, const std::vector<std::string>& choices,
                                std::string_view text) {
  const auto found = std::ranges::find(choices, canonical_name(text));
  if (found == choices.end()) {
    throw UsageError("unknown {} '{}': {}", name, text, suggestion(text, choices));
  }
  return found - choices.begin();
}

template <class Number>
RecipeKey number(std::string_view name, Field<Number> field, Range range) {
  return {.name = name,
          .kind = std::is_integral_v<Number> ? KeyKind::integer : KeyKind::number,
          .minimum = range.minimum,
          .maximum = range.maximum,
          .get = [=](const Recipe& recipe) { return fmt::to_string(field(recipe)); },
          .set =
              [=](Recipe& recipe, std::string_view text) {
                field(recipe) = number_within<Number>(name, range, text);
              }};
}

inline RecipeKey number(std::string_view name, Field<std::optional<float>> field, Range range) {
  return {.name = name,
          .minimum = range.minimum,
          .maximum = range.maximum,
          .get =
              [=](const Recipe& recipe) {
                const std::optional<float> value = field(recipe);
                return value ? fmt::to_string(*value) : std::string(kDefaultValue);
              },
          .set =
              [=](Recipe& recipe, std::string_view text) {
                field(recipe) = canonical_name(text) == kDefaultValue
                                    ? std::nullopt
                                    : std::optional(number_within<float>(name, range, text));
              }};
}

// `choices` are in the order of the type's values.
template <class Choice>
RecipeKey choice(std::string_view name, Field<Choice> field,
                 const std::vector<std::string>& choices) {
  return {
      .name = name,
      .kind = std::is_same_v<Choice, bool> ? KeyKind::flag : KeyKind::choice,
      .choices = choices,
      .get =
          [=](const Recipe& recipe) { return choices.at(static_cast<std::size_t>(field(recipe))); },
      .set =
          [=](Recipe& recipe, std::string_view text) {
            field(recipe) = static_cast<Choice>(choice_among(name, choices, text));
          }};
}

inline RecipeKey output_function(std::string_view name, Field<OutputFunction> field) {
  std::vector<std::string> choices = activation_names();
  choices.insert(choices.begin(), "softmax");
  return {.name = name,
          .kind = KeyKind::choice,
          .choices = choices,
          .get =
              [=](const Recipe& recipe) {
                const auto [softmax, activation] = field(recipe);
                return choices.at(softmax ? 0 : 1 + static_cast<std::size_t>(activation));
              },
          .set =
              [=](Recipe& recipe, std::string_view text) {
                const std::size_t index = choice_among(name, choices, text);
                field(recipe) = index == 0
                                    ? OutputFunction{}
                                    : OutputFunction{false, static_cast<ActivationKind>(index - 1)};
              }};
}

inline RecipeKey layer_list(std::string_view name, Field<std::vector<Layer>> field) {
  return {
      .name = name,
      .kind = KeyKind::layers,
      .get = [=](const Recipe& recipe) { return to_string(field(recipe)); },
      .set = [=](Recipe& recipe, std::string_view text) { field(recipe) = parse_layers(text); }};
}

inline RecipeKey set_list(std::string_view name, Field<std::vector<std::string>> field) {
  return {
      .name = name,
      .kind = KeyKind::sets,
      .get = [=](const Recipe& recipe) { return fmt::to_string(fmt::join(field(recipe), "\n")); },
      .set = [=](Recipe& recipe,
                 std::string_view text) { field(recipe) = split_words(text, "\n"); }};
}

}  // namespace digitlab::keys
