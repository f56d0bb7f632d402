#pragma once

#include <span>
#include <string>

#include "host/ink/reader.hpp"
#include "viewer/widgets/rect.hpp"

namespace digitlab::viewer {

struct Answer {
  const Reading& reading;
  const DigitReading* focused;  // whose output neurons are shown; null if nothing has been read
  std::span<const std::string> classes;
  std::string label{};   // the right answer, if it is known
  std::string remark{};  // follows the verdict, or stands in for it if nothing has been read
};

// A percentage that is never rounded up to certainty.
std::string confidence_in_words(float probability);

// The guess, large; the output neurons with their probabilities; and the verdict in words.
void show_answer(Rect area, const Answer& answer);

}  // namespace digitlab::viewer
