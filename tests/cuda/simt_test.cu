// Holds each PTX wrapper to the tables of the PTX manual. On the emulator that checks the twins,
// and on a GPU the tables themselves. In them, g is lane / 4 and t is lane % 4.

#include <climits>
#include <numeric>

#include "host/runtime/cuda/queues.hpp"
#include "kernels/cuda/simt/divisor.cuh"
#include "kernels/cuda/simt/launch.cuh"
#include "kernels/cuda/simt/tensor_core.cuh"
#include "tests/cuda/gpu_fixture.hpp"

namespace digitlab::cuda {
namespace {

using Simt = test::NeedsGpu;

template <class Kernel, class... Arguments>
void run(const test::Gpu& gpu, int threads, Kernel kernel, const Arguments&... arguments) {
  StreamQueue queue(dynamic_cast<CudaBackend&>(gpu.backend()));
  launch(queue, kernel, 1, threads, arguments...);
}

// Entry [r][c] of matrix j is 64j + 8r + c.
__global__ void load_matrices(bool transposed, Pack<std::uint32_t, 4>* registers) {
  auto& rows = shared_memory<std::uint16_t[kWarpSize][8]>();
  for (int c = 0; c < 8; ++c) rows[lane()][c] = 8 * lane() + c;
  __syncthreads();
  if (transposed) {
    ptx::ldmatrix_x4_trans(registers[lane()].values, rows[lane()]);
  } else {
    ptx::ldmatrix_x4(registers[lane()].values, rows[lane()]);
  }
}

TEST_F(Simt, LdmatrixSpreadsFourMatricesOverTheWarp) {
  test::Gpu gpu;
  auto* registers = gpu.place(std::vector<Pack<std::uint32_t, 4>>(kWarpSize));
  for (const bool transposed : {false, true}) {
    run(gpu, kWarpSize, load_matrices, transposed, registers);
    const auto loaded = gpu.fetch(registers, kWarpSize);
    for (std::uint32_t number = 0; number < 4 * kWarpSize; ++number) {
      const std::uint32_t j = number % 4;
      const std::uint32_t t = number / 4 % 4;
      const std::uint32_t g = number / 16;
      const std::uint32_t low = 64 * j + (transposed ? 8 * 2 * t + g : 8 * g + 2 * t);
      const std::uint32_t high = low + (transposed ? 8 : 1);
      ASSERT_EQ(loaded[4 * g + t].values[j], low | high << 16) << "transposed " << transposed;
    }
  }
}

// Small integers with no symmetry, whose products and sums are exact.
__host__ __device__ float left_entry(int m, int k) { return (m * m + 3 * k + m * k) % 13 - 6; }
__host__ __device__ float right_entry(int k, int n) { return (k * k + 5 * n + 2 * k * n) % 11 - 5; }

std::vector<float> product(int columns, int depth, float start) {
  std::vector<float> sums(16 * columns, start);
  for (int i = 0; i < 16 * columns; ++i) {
    for (int k = 0; k < depth; ++k)
      sums[i] += left_entry(i / columns, k) * right_entry(k, i % columns);
  }
  return sums;
}

__device__ std::uint32_t pair_of(float low, float high) {
  Pack<__half, 2> halves;
  store(halves, {low, high});
  return reinterpret_cast<const std::uint32_t&>(halves);
}

__global__ void report_ampere(int* has_it) { *has_it = ptx::has_ampere_instructions(); }

bool has_ampere(test::Gpu& gpu) {
  int* has_it = gpu.place<int>({0});
  run(gpu, 1, report_ampere, has_it);
  return gpu.fetch(has_it, 1)[0] != 0;
}

__global__ void multiply_by_the_tables(int depth, float* result) {
  const int g = lane() / 4;
  const int t = lane() % 4;
  const auto a = [](int m, int k) { return pair_of(left_entry(m, k), left_entry(m, k + 1)); };
  const auto b = [](int k, int n) { return pair_of(right_entry(k, n), right_entry(k + 1, n)); };
  float sums[4] = {0.5f, 0.5f, 0.5f, 0.5f};
  if (depth == 8) {
    ptx::mma_m16n8k8(sums, {a(g, 2 * t), a(g + 8, 2 * t)}, b(2 * t, g));
  } else {
    ptx::mma_m16n8k16(sums, {a(g, 2 * t), a(g + 8, 2 * t), a(g, 2 * t + 8), a(g + 8, 2 * t + 8)},
                      {b(2 * t, g), b(2 * t + 8, g)});
  }
  for (int i = 0; i < 4; ++i) result[(g + 8 * (i / 2)) * 8 + 2 * t + i % 2] = sums[i];
}

TEST_F(Simt, MmaAddsAProductToItsSums) {
  test::Gpu gpu;
  float* result = gpu.place(std::vector<float>(16 * 8));
  for (int depth = 8; depth <= (has_ampere(gpu) ? 16 : 8); depth += 8) {
    run(gpu, kWarpSize, multiply_by_the_tables, depth, result);
    EXPECT_EQ(gpu.fetch(result, 16 * 8), product(8, depth, 0.5f)) << "depth " << depth;
  }
}

template <Layout kLayout>
__global__ void multiply_fragments(float* result) {
  auto& tiles = shared_memory<__half[2][16][16]>();
  for (int i = lane(); i < 16 * 16; i += kWarpSize) {
    const int side = kLayout == Layout::side_by_depth ? i / 16 : i % 16;
    const int depth = kLayout == Layout::side_by_depth ? i % 16 : i / 16;
    store(tiles[0][i / 16][i % 16], left_entry(side, depth));
    store(tiles[1][i / 16][i % 16], right_entry(depth, side));
  }
  __syncthreads();
  SumFragment sums{};
  const LeftFragment left = load_left<kLayout>(tiles[0], 0, 0);
  multiply_add(sums, left, load_right<kLayout>(tiles[1], 0, 0));
  for (int i = 0; i < 8; ++i) {
    result[SumFragment::row(i % 4) * 16 + SumFragment::column(i / 4, i % 4)] =
        sums.values[i / 4][i % 4];
  }
}

TEST_F(Simt, FragmentsMultiplyFromEitherLayout) {
  test::Gpu gpu;
  for (const auto kernel :
       {&multiply_fragments<Layout::side_by_depth>, &multiply_fragments<Layout::depth_by_side>}) {
    float* result = gpu.place(std::vector<float>(16 * 16));
    run(gpu, kWarpSize, kernel, result);
    EXPECT_EQ(gpu.fetch(result, 16 * 16), product(16, 16, 0.0f));
  }
}

// Odd lanes ask for zeros. A second group is left pending while the first is read.
__global__ void copy_through_shared(const Chunk* source, Chunk* destination) {
  auto& chunks = shared_memory<Chunk[2][kWarpSize]>();
  for (auto& group : chunks) {
    start_copy(group[lane()], source[lane()].values, lane() % 2 == 1);
    close_copy_group();
  }
  wait_for_older_copy_groups<1>();
  __syncthreads();
  destination[lane() ^ 2] = chunks[0][lane() ^ 2];
  wait_for_older_copy_groups<0>();
}

TEST_F(Simt, CopiesBringTheSourceOrZeros) {
  test::Gpu gpu;
  std::vector<std::uint16_t> values(8 * kWarpSize);
  std::iota(values.begin(), values.end(), 1);
  std::uint16_t* destination = gpu.place(values);
  run(gpu, kWarpSize, copy_through_shared, reinterpret_cast<Chunk*>(gpu.place(values)),
      reinterpret_cast<Chunk*>(destination));
  for (std::size_t i = 0; i < values.size(); ++i) values[i] *= 1 - i / 8 % 2;
  EXPECT_EQ(gpu.fetch(destination, values.size()), values);
}

__global__ void sum_numbers(int* sums) {
  const int number = threadIdx.x;
  sums[2 * number] = warp_sum(number, 8);
  sums[2 * number + 1] = block_sum(number);
}

TEST_F(Simt, SumsReachEveryThread) {
  constexpr int kThreads = 96;
  test::Gpu gpu;
  int* sums = gpu.place(std::vector<int>(2 * kThreads));
  run(gpu, kThreads, sum_numbers, sums);
  std::vector<int> expected;
  for (int number = 0; number < kThreads; ++number) {
    expected.push_back(4 * (number / 32 * 32 + number % 8) + 8 + 16 + 24);
    expected.push_back(kThreads * (kThreads - 1) / 2);
  }
  EXPECT_EQ(gpu.fetch(sums, expected.size()), expected);
}

__global__ void divide(Divisor divisor, int* numbers) {
  numbers[threadIdx.x] = divisor.divide(numbers[threadIdx.x]).quotient;
}

TEST_F(Simt, DivisorsAreExactForEveryInt) {
  test::Gpu gpu;
  for (const int divisor : {1, 2, 3, 7, 26, 641, 784, 65536, 65537, (1 << 30) + 1, INT_MAX}) {
    const int last_multiple = INT_MAX / divisor * divisor;
    std::vector<int> numbers = {0,      1, divisor - 1, divisor, last_multiple - 1, last_multiple,
                                INT_MAX};
    int* quotients = gpu.place(numbers);
    run(gpu, numbers.size(), divide, Divisor(divisor), quotients);
    for (int& number : numbers) number /= divisor;
    EXPECT_EQ(gpu.fetch(quotients, numbers.size()), numbers) << "by " << divisor;
  }
}

}  // namespace
}  // namespace digitlab::cuda
