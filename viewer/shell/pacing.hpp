#pragma once

// The window is drawn only when there is a reason: input, or one of these calls.

namespace digitlab::viewer {

// Asks for a frame soon. Any thread may call it while the window is open.
void wake();

// Asks for a frame after a delay. A request lasts for one frame, so repeat it until it is met.
void wake_in(double seconds);

// Eases `value` towards `target`, and asks for frames until it is within `tolerance`.
void approach(float& value, float target, float tolerance = 0.002f);

// For the frame loop: handles events for a moment at most, and returns whether to draw a frame.
bool wait_for_frame();

// Whether the last frame left nothing in motion.
bool at_rest();

}  // namespace digitlab::viewer
