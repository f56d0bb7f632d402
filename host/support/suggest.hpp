#pragma once

#include <span>
#include <string>
#include <string_view>

namespace digitlab {

// The name that `word` is most likely a slip for, or nothing if none is close.
std::string nearest_name(std::string_view word, std::span<const std::string> names);

// The end of a message about an unknown word: "did you mean 'relu'?", or "choose from a, b, c".
std::string suggestion(std::string_view word, std::span<const std::string> names);

}  // namespace digitlab
