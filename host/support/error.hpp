#pragma once

#include <stdexcept>
#include <utility>

#include <fmt/format.h>

namespace digitlab {

// A failure to show to the user as it is: it names the file or value, and the cause.
class Error : public std::runtime_error {
 public:
  template <class... Arguments>
  explicit Error(fmt::format_string<Arguments...> message, Arguments&&... arguments)
      : std::runtime_error(fmt::format(message, std::forward<Arguments>(arguments)...)) {}
};

// The request itself is wrong, such as an unknown flag value.
class UsageError : public Error {
 public:
  using Error::Error;
};

}  // namespace digitlab
