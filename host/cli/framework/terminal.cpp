#include "host/cli/framework/terminal.hpp"

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <ranges>
#include <sstream>
#include <utility>

#include <fmt/color.h>
#include <indicators/details/stream_helper.hpp>
#include <nlohmann/json.hpp>
#include <unistd.h>

#include "host/cli/framework/signals.hpp"
#include "host/support/error.hpp"

namespace digitlab::cli {
namespace {

constexpr int kLabelWidth = 10;
constexpr int kBarWidth = 24;

bool is_screen(std::FILE* stream) {
  const char* kind = std::getenv("TERM");
  return isatty(fileno(stream)) && (kind == nullptr || std::string_view(kind) != "dumb");
}

std::string printable(std::string_view text) {
  std::string result(text);
  std::ranges::replace_if(
      result, [](unsigned char c) { return (c < ' ' && c != '\n') || c == 0x7F; }, '?');
  return result;
}

std::string styled(std::FILE* stream, fmt::text_style style, std::string_view text) {
  const char* no_colour = std::getenv("NO_COLOR");
  if (!is_screen(stream) || (no_colour != nullptr && *no_colour != '\0')) return printable(text);
  return fmt::format(style, "{}", printable(text));
}

std::string trimmed(std::string line) { return line.erase(line.find_last_not_of(' ') + 1); }

}  // namespace

void Terminal::result(const nlohmann::ordered_json& object) {
  // File names need not be valid UTF-8.
  write(stdout, object.dump(2, ' ', false, nlohmann::json::error_handler_t::replace) + '\n');
}

void Terminal::line(std::string_view text) { write(results(), printable(text) + '\n'); }

void Terminal::heading(std::string_view text) {
  write(results(), styled(results(), fmt::emphasis::bold, text) + '\n');
}

void Terminal::field(std::string_view label, std::string_view text) {
  for (const auto piece : std::views::split(text, '\n')) {
    const std::string padded = fmt::format("{:<{}}  ", std::exchange(label, ""), kLabelWidth);
    write(results(), styled(results(), fmt::emphasis::faint, padded) +
                         printable({piece.begin(), piece.end()}) + '\n');
  }
}

void Terminal::warning(std::string_view text) {
  write(results(), styled(results(), fmt::fg(fmt::terminal_color::yellow), text) + '\n');
}

void Terminal::table(const Table& table) {
  std::vector<std::size_t> widths(table.alignment.size());
  for (const auto& row : table.rows) {
    for (std::size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], row[i].size());
  }
  for (const auto& row : table.rows) {
    std::string text;
    for (std::size_t i = 0; i < row.size(); ++i) {
      text += table.alignment[i] == 'l' ? fmt::format("{:<{}}  ", row[i], widths[i])
                                        : fmt::format("{:>{}}  ", row[i], widths[i]);
    }
    const fmt::text_style style =
        &row == &table.rows.front() ? fmt::emphasis::faint : fmt::text_style();
    write(results(), styled(results(), style, trimmed(text)) + '\n');
  }
}

void Terminal::error(std::string_view text) {
  const std::string label = styled(stderr, fmt::fg(fmt::terminal_color::red), "error: ");
  write(stderr, label + printable(text) + '\n');
}

void Terminal::note(std::string_view line) { write(stderr, printable(line) + '\n'); }

void Terminal::progress(std::string_view task, double fraction, std::string_view detail) {
  if (!is_screen(stderr)) return;
  if (fraction >= 1.0) {
    erase_bar();
    return;
  }
  // The library's whole bars change the process's locale, and measure stdout instead of stderr.
  std::ostringstream blocks;
  indicators::details::BlockProgressScaleWriter(blocks, kBarWidth).write(100 * fraction);
  // Line wrap is off meanwhile, so that on a narrow screen the next bar still replaces this one.
  std::fputs(
      fmt::format("\r\x1b[?7l{:<{}}  {}▏{:3}%  {}\x1b[K\x1b[?7h", printable(task), kLabelWidth,
                  styled(stderr, fmt::fg(fmt::terminal_color::cyan), blocks.str()),
                  static_cast<int>(100 * fraction), printable(detail))
          .c_str(),
      stderr);
  bar_shown_ = true;
}

bool Terminal::stop_requested() { return signal_arrived(); }

void Terminal::require_written() const {
  if (write_error_ != 0) throw Error("cannot write the output: {}", std::strerror(write_error_));
}

// A closed terminal or pipe must not end a run before it is saved, so a failure is only recorded.
void Terminal::write(std::FILE* stream, std::string_view text) {
  erase_bar();
  const bool written =
      std::fwrite(text.data(), 1, text.size(), stream) == text.size() && std::fflush(stream) == 0;
  if (!written && stream == stdout && errno != EPIPE) write_error_ = errno;
}

void Terminal::erase_bar() {
  if (bar_shown_) std::fputs("\r\x1b[K", stderr);
  bar_shown_ = false;
}

}  // namespace digitlab::cli
