#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

// Lines, cells and numbers of a table in text.

struct gzFile_s;

namespace digitlab {

// Reads a file of any size, gzipped or not, through a small buffer.
class LineReader {
 public:
  explicit LineReader(const std::filesystem::path& path);

  // The next line without its ending, valid until the next call. A character that is no digit
  // follows it in memory.
  std::optional<std::string_view> next();

  std::int64_t line_number() const { return line_number_; }

 private:
  bool refill();

  std::string name_;
  std::unique_ptr<gzFile_s, int (*)(gzFile_s*)> file_;
  std::string buffer_;
  std::size_t position_ = 0;
  std::int64_t line_number_ = 0;
  bool after_return_ = false;
};

struct Dialect {
  char separator = ',';  // a space stands for any run of blanks
  bool decimal_comma = false;

  // A line without the empty cells that spreadsheets leave at its end.
  std::string_view trimmed(std::string_view line) const;

  // Takes the first cell, and its separator, off `rest`. Returns it without blanks and quotes.
  std::string_view take_cell(std::string_view& rest) const;

  std::vector<std::string_view> cells(std::string_view line) const;

  // A finite number. One whose mark may as well separate thousands, such as "1,234" in a file with
  // decimal points, is none.
  std::optional<double> number(std::string_view cell) const;
};

}  // namespace digitlab
