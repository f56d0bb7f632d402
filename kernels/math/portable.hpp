#pragma once

// Marks a formula that both back ends compile. It is always inlined, so CPU loops vectorise it.
#ifdef __CUDACC__
#define DIGITLAB_FORMULA __host__ __device__ __forceinline__
#else
#define DIGITLAB_FORMULA inline __attribute__((always_inline))
#endif

namespace digitlab {

template <class Integer>
DIGITLAB_FORMULA constexpr Integer ceil_div(Integer value, Integer divisor) {
  return (value + divisor - 1) / divisor;
}

template <class Integer>
DIGITLAB_FORMULA constexpr Integer round_up(Integer value, Integer multiple) {
  return ceil_div(value, multiple) * multiple;
}

// Unlike fmaxf and fminf, these are one vector instruction, and keep a NaN in `value`.
template <class Number>
DIGITLAB_FORMULA constexpr Number at_least(Number value, Number floor) {
  return value < floor ? floor : value;
}

template <class Number>
DIGITLAB_FORMULA constexpr Number at_most(Number value, Number ceiling) {
  return value > ceiling ? ceiling : value;
}

}  // namespace digitlab
