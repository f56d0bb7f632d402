#pragma once

#include <exception>
#include <string>
#include <vector>

#include "host/support/reporter.hpp"
#include "viewer/widgets/rect.hpp"

namespace digitlab::viewer {

// Notes that float over the window, and also go to the terminal. For the main thread only.
class Messages : public Reporter {
 public:
  explicit Messages(Reporter& terminal) : terminal_(terminal) {}

  void note(std::string_view text) override { add(std::string(text), false); }  // leaves by itself
  void error(std::string text) { add(std::move(text), true); }  // stays until it is clicked

  // Runs `action`, and shows what it throws. Returns whether it went well.
  template <class Action>
  bool attempt(Action&& action) {
    try {
      std::forward<Action>(action)();
      return true;
    } catch (const std::exception& failure) {
      error(failure.what());
      return false;
    }
  }

  // Stacks them in the lower right corner of `area`.
  void show(Rect area);

 private:
  struct Message {
    std::string text;
    bool is_error = false;
    int id = 0;
    double shown_at = -1.0;
    float opacity = 0.0f;
    bool dismissed = false;
  };

  void add(std::string text, bool is_error);
  static float show_one(Message& message, ImVec2 corner);

  Reporter& terminal_;
  std::vector<Message> messages_;
  int next_id_ = 0;
};

}  // namespace digitlab::viewer
