#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "host/ink/reader.hpp"
#include "host/support/reporter.hpp"

namespace digitlab {

struct FileReading {
  Reading reading;  // boxes are in the upright picture's pixels, or in the strokes' units
  int record = 0;   // a stroke file's line or a table's row, counting from 1; 0 for a picture
};

// A file itself, or the pictures and stroke files in a folder and its subfolders. A table there is
// left out, as it is more likely to list the pictures than to hold digits.
std::vector<std::filesystem::path> readable_files(const std::filesystem::path& path);

// One reading for a picture, and one for each record of a .jsonl or CSV file.
std::vector<FileReading> read_digits(const std::filesystem::path& file, Reader& reader,
                                     Reporter& reporter);

// Writes what the network saw of each digit as a PNG file, named after `file`. It replaces nothing.
std::vector<std::filesystem::path> save_inputs(const FileReading& read,
                                               const std::filesystem::path& file, Shape input,
                                               const std::filesystem::path& folder);

}  // namespace digitlab
