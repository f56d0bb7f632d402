#pragma once

#include <string>
#include <string_view>

namespace digitlab {

// Spreadsheets run a cell that starts like a formula, quoted or not, unless an apostrophe leads.
inline std::string text_cell(std::string_view text) {
  std::string cell = text.find_first_of("=+-@\t\r") == 0 ? "\"'" : "\"";
  for (const char c : text) cell.append(c == '"' ? 2 : 1, c);
  return cell + '"';
}

}  // namespace digitlab
