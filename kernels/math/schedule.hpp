#pragma once

#include <cmath>
#include <cstdint>

#include "kernels/math/portable.hpp"

namespace digitlab {

enum class ScheduleKind { constant, stepped, inverse_time, linear, cosine };

// A linear warm-up, then a decay that counts its steps from the end of the warm-up.
struct Schedule {
  ScheduleKind kind = ScheduleKind::constant;
  std::int64_t total_steps = 1;
  std::int64_t warmup_steps = 0;
  std::int64_t drop_every = 1;  // stepped: steps between drops
  float drop_factor = 0.1f;     // stepped
  float decay = 0.0f;           // inverse_time: 1 / (1 + decay * step)
  float final_factor = 0.0f;    // linear and cosine: the factor at total_steps
};

// What the learning rate is multiplied by at `step`, counted from 0.
DIGITLAB_FORMULA float rate_factor(const Schedule& schedule, std::int64_t step) {
  if (step < schedule.warmup_steps) {
    return static_cast<float>(step + 1) / static_cast<float>(schedule.warmup_steps);
  }
  const std::int64_t since = step - schedule.warmup_steps;
  const auto length = at_least<std::int64_t>(schedule.total_steps - schedule.warmup_steps, 1);
  const float progress = static_cast<float>(since) / static_cast<float>(length);
  const float fall = 1.0f - schedule.final_factor;
  switch (schedule.kind) {
    case ScheduleKind::constant: break;
    case ScheduleKind::stepped: {
      const std::int64_t drops = since / schedule.drop_every;
      return powf(schedule.drop_factor, static_cast<float>(drops));
    }
    case ScheduleKind::inverse_time:
      return 1.0f / (1.0f + schedule.decay * static_cast<float>(since));
    case ScheduleKind::linear: return 1.0f - fall * progress;
    case ScheduleKind::cosine: return 1.0f - fall * 0.5f * (1.0f - cosf(3.14159265f * progress));
  }
  return 1.0f;
}

}  // namespace digitlab
