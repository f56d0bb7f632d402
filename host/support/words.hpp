#pragma once

#include <charconv>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

// Names, lists and numbers as people type them.

namespace digitlab {

// The non-empty pieces between any of the separators, without the blanks around them.
std::vector<std::string> split_words(std::string_view text, std::string_view separators);

// Lower case, with single dashes between the words: " Label_Smoothing" is "label-smoothing".
std::string canonical_name(std::string_view text);

// The number that the whole text spells, if it does and the type can hold it.
template <class Number>
std::optional<Number> spelled_number(std::string_view text) {
  Number value{};
  const char* const end = std::to_address(text.end());
  const auto [stop, error] = std::from_chars(std::to_address(text.begin()), end, value);
  return error == std::errc{} && stop == end ? std::optional(value) : std::nullopt;
}

// `text` as one argument of a POSIX shell command.
std::string shell_word(std::string_view text);

}  // namespace digitlab
