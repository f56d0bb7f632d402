#pragma once

#include <functional>
#include <vector>

#include "host/ink/pieces.hpp"
#include "host/ink/reader.hpp"

namespace digitlab {

using ReadPiece = std::function<DigitReading(const Piece&)>;

// The digits of rows of marks, in reading order. Where geometry leaves it open whether two marks
// are one digit, or one mark is several, both ways are read and the more convincing one is kept.
std::vector<DigitReading> read_rows(const std::vector<std::vector<Piece>>& rows,
                                    const ReadPiece& read);

}  // namespace digitlab
