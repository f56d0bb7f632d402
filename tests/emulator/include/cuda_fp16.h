#pragma once

// Stands in for CUDA's header. Like CUDA's, the type is only storage.

// NOLINTBEGIN(bugprone-reserved-identifier): these are CUDA's names
struct __half {
  _Float16 stored;
};

inline float __half2float(__half value) { return static_cast<float>(value.stored); }
inline __half __float2half_rn(float value) { return {static_cast<_Float16>(value)}; }
// NOLINTEND(bugprone-reserved-identifier)
