#include "kernels/cpu/threads.hpp"

#include <oneapi/dnnl/dnnl.h>

namespace digitlab::cpu {
namespace {

// Each of oneDNN's instruction sets has the bits of all those that it includes.
bool includes(dnnl_cpu_isa_t wanted) { return (dnnl_get_effective_cpu_isa() & wanted) == wanted; }

}  // namespace

VectorUnit vector_unit() {
  static const VectorUnit unit = [] {
    if (includes(dnnl_cpu_isa_avx512_core)) return VectorUnit::avx512;
    return includes(dnnl_cpu_isa_avx2) ? VectorUnit::avx2 : VectorUnit::sse2;
  }();
  return unit;
}

bool has_native_bfloat16() { return includes(dnnl_cpu_isa_avx512_core_bf16); }
bool has_matrix_unit() { return includes(dnnl_cpu_isa_avx512_core_amx); }

}  // namespace digitlab::cpu
