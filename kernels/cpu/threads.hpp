#pragma once

namespace digitlab::cpu {

// The cores that this process may use.
int available_cores();

}  // namespace digitlab::cpu
