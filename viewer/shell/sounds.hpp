#pragma once

#include <memory>

namespace digitlab::viewer {

enum class Sound { sure, unsure, clear, done };

// Short synthesised tones. The sound device is opened for the first of them; with none, all is
// silent.
class Sounds {
 public:
  Sounds();
  ~Sounds();

  void play(Sound sound);

 private:
  class Speaker;
  std::unique_ptr<Speaker> speaker_;
};

}  // namespace digitlab::viewer
