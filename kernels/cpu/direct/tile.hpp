#pragma once

#include <cstdint>
#include <span>

#include "kernels/math/bfloat16.hpp"
#include "kernels/view.hpp"

// The inner loop of all three convolution passes: a few rows by a few vectors of sums, kept in
// registers while a list of terms is added to them.
//
//   sums[r][c] = sum over terms t of left[left_rows[r] + t.left] * right[t.right + c]
//
// A row's offset plus a term's offset reaches any pixel under any window, so nothing is unrolled in
// memory, and a term that would fall on padding is simply left off the list.
//
// Operands are counted in words of 32 bits. A word is a float, or two bf16 values whose two
// products go into the same sum.

namespace digitlab::cpu {

// Two bf16 values as one word, carried in a float's bits.
template <class Element>
float word_of(Element low, Element high) {
  return std::bit_cast<float>(std::bit_cast<std::uint32_t>(widen(low)) >> 16 |
                              std::bit_cast<std::uint32_t>(widen(high)));
}

struct Term {
  std::int32_t left;
  std::int32_t right;
};

inline constexpr int kMostTileRows = 8;

struct TileJob {
  const void* left = nullptr;
  std::int32_t left_rows[kMostTileRows] = {};
  const void* right = nullptr;  // aligned to a vector at every term
  std::span<const Term> terms;
  View output;
  std::int32_t output_rows[kMostTileRows] = {};  // in elements
  int columns = 0;                               // how many to store
  bool accumulate = false;                       // add to the output: whole tiles of f32 only
};

struct TileKernel {
  int rows;
  int columns;
  int values_per_word;
  void (*run)(const TileJob&);
};

// The tile that wastes least on a result `columns` wide. It needs AVX2 at least.
TileKernel tile_kernel(Format operands, int columns);

}  // namespace digitlab::cpu
