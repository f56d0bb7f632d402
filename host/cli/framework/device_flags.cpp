#include "host/cli/framework/device_flags.hpp"

namespace digitlab::cli {

void declare_device_flags(Flags& flags, DeviceChoice& choice) {
  constexpr int kMostThreads = 1024;
  flags.group("Device");
  flags.text({"--device", "auto|cuda|cuda:N|cpu", "auto takes a usable GPU, else the CPU"},
             choice.device);
  flags.choice({"--precision", "", "auto is mixed where the hardware has it"},
               {"auto", "fp32", "mixed"}, [&choice](const std::string& name) {
                 choice.execution.precision = Precision::automatic;
                 if (name == "fp32") choice.execution.precision = Precision::fp32;
                 if (name == "mixed") choice.execution.precision = Precision::mixed;
               });
  flags.choice({"--plan", "", "plain runs one kernel an operation: slower, and easier to follow"},
               {"fused", "plain"}, [&choice](const std::string& name) {
                 choice.execution.plan = name == "plain" ? PlanStyle::plain : PlanStyle::fused;
               });
  flags.number({"--threads", "N", "CPU threads (default: every core this process may use)"},
               choice.threads, 1, kMostThreads);
}

}  // namespace digitlab::cli
