#include "host/support/words.hpp"

#include <algorithm>
#include <cctype>

#include <fmt/ranges.h>

namespace digitlab {

std::vector<std::string> split_words(std::string_view text, std::string_view separators) {
  constexpr std::string_view kBlanks = " \t\r\n";
  std::vector<std::string> words;
  while (!text.empty()) {
    const std::string_view piece = text.substr(0, text.find_first_of(separators));
    if (const auto first = piece.find_first_not_of(kBlanks); first != std::string_view::npos) {
      words.emplace_back(piece.substr(first, piece.find_last_not_of(kBlanks) + 1 - first));
    }
    text.remove_prefix(std::min(piece.size() + 1, text.size()));
  }
  return words;
}

std::string canonical_name(std::string_view text) {
  std::string name = fmt::to_string(fmt::join(split_words(text, " \t_-"), "-"));
  std::ranges::transform(name, name.begin(), [](unsigned char c) { return std::tolower(c); });
  return name;
}

std::string shell_word(std::string_view text) {
  const auto plain = [](unsigned char c) {
    return std::isalnum(c) || std::string_view("-_./:+,").find(c) != std::string_view::npos;
  };
  if (!text.empty() && std::ranges::all_of(text, plain)) return std::string(text);
  std::string quoted = "'";
  for (const char c : text) quoted += c == '\'' ? R"('\'')" : std::string(1, c);
  return quoted + "'";
}

}  // namespace digitlab
