#pragma once

#include <cstdio>
#include <string>
#include <string_view>
#include <vector>

#include <nlohmann/json_fwd.hpp>

#include "host/support/reporter.hpp"

namespace digitlab::cli {

struct Table {
  std::string alignment;                       // 'l' or 'r' for each column
  std::vector<std::vector<std::string>> rows;  // the first holds the headings
};

// All that a command shows. Results go to stdout, and notes and progress to stderr; with --json,
// stdout is kept for result() and the rest goes to stderr. Control characters in any text are shown
// as '?', since file names, class names and provenance come from files. For one thread only.
class Terminal : public Reporter {
 public:
  explicit Terminal(bool json = false) : json_(json) {}
  Terminal(const Terminal&) = delete;
  Terminal& operator=(const Terminal&) = delete;
  ~Terminal() override { erase_bar(); }

  bool wants_json() const { return json_; }
  void result(const nlohmann::ordered_json& object);

  void line(std::string_view text = "");
  void heading(std::string_view text);
  void field(std::string_view label, std::string_view text);  // "label     text"
  void warning(std::string_view text);
  void table(const Table& table);

  void error(std::string_view text);
  void note(std::string_view line) override;
  void progress(std::string_view task, double fraction, std::string_view detail) override;
  bool stop_requested() override;

  // Throws if some of the results were lost, as on a full disk.
  void require_written() const;

 private:
  std::FILE* results() const { return json_ ? stderr : stdout; }
  void write(std::FILE* stream, std::string_view text);
  void erase_bar();

  bool json_;
  bool bar_shown_ = false;
  int write_error_ = 0;
};

}  // namespace digitlab::cli
