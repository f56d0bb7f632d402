#include "kernels/cpu/threads.hpp"

#include <omp.h>

namespace digitlab::cpu {

int available_cores() { return omp_get_num_procs(); }

}  // namespace digitlab::cpu
