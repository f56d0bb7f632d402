#include "viewer/shell/pacing.hpp"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cmath>
#include <limits>
#include <thread>

#include <GLFW/glfw3.h>
#include <imgui_internal.h>

namespace digitlab::viewer {
namespace {

constexpr double kNever = std::numeric_limits<double>::infinity();
constexpr double kShortestFrame = 1.0 / 125;  // where nothing waits for the screen's refresh
constexpr double kLongestWait = 0.25;         // the loop also has signals to look out for
constexpr int kSettlingFrames = 2;            // Dear ImGui sizes some things a frame late

std::atomic<bool> woken = true;
int frames_owed = 0;
double alarm_time = kNever;
double last_frame_time = 0.0;

bool has_input() { return !ImGui::GetCurrentContext()->InputEventsQueue.empty(); }

}  // namespace

void wake() {
  if (!woken.exchange(true)) glfwPostEmptyEvent();
}

void wake_in(double seconds) { alarm_time = std::min(alarm_time, glfwGetTime() + seconds); }

void approach(float& value, float target, float tolerance) {
  constexpr float kTimeConstant = 0.06f;
  // The first frame after a sleep must not finish the whole movement.
  const float elapsed = std::min(ImGui::GetIO().DeltaTime, 1.0f / 25);
  value += (target - value) * (1.0f - std::exp(-elapsed / kTimeConstant));
  if (std::abs(target - value) > tolerance) {
    frames_owed = std::max(frames_owed, 1);
  } else {
    value = target;
  }
}

bool wait_for_frame() {
  const double wait = std::min(alarm_time - glfwGetTime(), kLongestWait);
  if (at_rest() && wait > 0.0) glfwWaitEventsTimeout(wait);
  std::this_thread::sleep_for(
      std::chrono::duration<double>(last_frame_time + kShortestFrame - glfwGetTime()));
  glfwPollEvents();

  const bool asked = woken.exchange(false) || glfwGetTime() >= alarm_time;
  if (has_input()) {
    frames_owed = kSettlingFrames;
  } else if (frames_owed > 0) {
    --frames_owed;
  } else if (!asked) {
    return false;
  }
  alarm_time = kNever;
  last_frame_time = glfwGetTime();
  return true;
}

bool at_rest() { return frames_owed == 0 && !woken && !has_input(); }

}  // namespace digitlab::viewer
