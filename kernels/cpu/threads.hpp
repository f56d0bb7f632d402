#pragma once

#include <algorithm>
#include <cstdint>

#include <omp.h>
#include <xmmintrin.h>

#include "kernels/math/portable.hpp"

namespace digitlab::cpu {

enum class VectorUnit { sse2, avx2, avx512 };

// The widest that both the processor and ONEDNN_MAX_CPU_ISA allow.
VectorUnit vector_unit();
bool has_native_bfloat16();
bool has_matrix_unit();  // Intel's AMX

// The program must run on any x86-64, so each loop is compiled once for each vector unit: `flatten`
// inlines the body and all that it calls into a function that may use the wider instructions.
template <class Body>
[[gnu::flatten, gnu::target("avx2,fma,avx512f,avx512bw,avx512dq,avx512vl")]] void with_avx512(
    const Body& body) {
  body();
}

template <class Body>
[[gnu::flatten, gnu::target("avx2,fma")]] void with_avx2(const Body& body) {
  body();
}

template <class Body>
void with_widest_vectors(const Body& body) {
  switch (vector_unit()) {
    case VectorUnit::avx512: with_avx512(body); break;
    case VectorUnit::avx2: with_avx2(body); break;
    case VectorUnit::sse2: body(); break;
  }
}

// Items 0 .. count - 1, cut into one run for each thread that has enough to do. The cut is fixed
// when a plan is compiled, so sums over the parts always come in the same order.
class Shares {
 public:
  Shares(std::int64_t count, std::int64_t values_per_item)
      : count_(count),
        parts_(static_cast<int>(std::clamp<std::int64_t>(
            std::min(count, count * values_per_item / kLeastValues), 1, omp_get_max_threads()))) {}

  int parts() const { return parts_; }
  std::int64_t first(int part) const { return count_ * part / parts_; }

  // Calls body(part, first, end) for every part at once.
  template <class Body>
  void run(const Body& body) const {
    const auto run_part = [&](int part) {
      const unsigned control = _mm_getcsr();
      _mm_setcsr(control | kFlushSubnormals);
      with_widest_vectors([&] { body(part, first(part), first(part + 1)); });
      _mm_setcsr(control);
    };
    if (parts_ == 1) {
      run_part(0);
      return;
    }
#pragma omp parallel for schedule(static, 1)
    for (int part = 0; part < parts_; ++part) run_part(part);
  }

 private:
  static constexpr std::int64_t kLeastValues = 16384;  // fewer take less time than sharing them
  // Optimiser moments decay into subnormal numbers, on which arithmetic can be far slower.
  static constexpr unsigned kFlushSubnormals = 0x8040;

  std::int64_t count_;
  int parts_;
};

}  // namespace digitlab::cpu
