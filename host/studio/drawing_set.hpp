#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "host/ink/strokes.hpp"

namespace digitlab {

// Where the viewer keeps what the user has drawn and labelled.
std::filesystem::path own_drawings_file();

// A stroke file that is being edited. Each change is on disk when its call returns, or is an Error
// and has changed nothing. What another window has written meanwhile is kept, and so are keys that
// this release does not know. A damaged file is an Error, and is never written to.
class DrawingSet {
 public:
  explicit DrawingSet(std::filesystem::path file) : file_(std::move(file)) {}

  // Reads the file if it has changed. It need not exist.
  void refresh();

  const std::filesystem::path& file() const { return file_; }
  const std::vector<Drawing>& drawings() const { return drawings_; }
  int count_of(const std::string& label) const;
  int revision() const { return revision_; }  // grows with every change

  // The digit to ask for, so that all ten come in turn: the lowest of those with fewest drawings.
  int next_digit() const;

  void add(Drawing drawing);
  void relabel(std::size_t place, const std::string& label);
  void remove(std::size_t place);

  bool can_undo() const { return !history_.empty(); }
  void undo();

 private:
  struct Entry {
    Drawing drawing;
    std::string line;  // with its line end
  };
  // One entry becomes another; either may be absent. It is found by its text, not by its place.
  struct Change {
    std::optional<Entry> before;
    std::optional<Entry> after;
    std::size_t place = 0;
  };

  void make(Change change);
  void apply(Change& change);

  std::filesystem::path file_;
  std::string text_;
  std::vector<Drawing> drawings_;
  std::vector<std::string> lines_;  // one for each drawing
  std::vector<Change> history_;
  int revision_ = 0;
};

}  // namespace digitlab
