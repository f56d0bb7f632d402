#pragma once

// What Ctrl-C, SIGTERM and SIGHUP do.

namespace digitlab::cli {

// They end the process at once, with the status for an interruption.
void exit_on_signals();

// From now on they only set a mark, for work that has something to save first.
void defer_signals();
bool signal_arrived();

}  // namespace digitlab::cli
