#pragma once

#include "kernels/cuda/simt/pack.cuh"
#include "kernels/operations.hpp"

namespace digitlab::cuda {

// Takes the optimiser's step for kWidth neighbouring parameters, from parameter `at` on.
template <int kWidth>
__device__ __forceinline__ void take_step(const Update& update, int at,
                                          const Floats<kWidth>& gradients) {
  using Wide = Floats<kWidth>;
  // State that a rule does not keep has no array.
  const auto load_if_kept = [at](const float* array) {
    Wide kept{};
    if (array != nullptr) kept = *reinterpret_cast<const Wide*>(array + at);
    return kept;
  };
  const auto store_if_kept = [at](float* array, const Wide& kept) {
    if (array != nullptr) *reinterpret_cast<Wide*>(array + at) = kept;
  };
  Wide values = load_if_kept(update.values);
  Wide first = load_if_kept(update.first);
  Wide second = load_if_kept(update.second);
  Wide largest = load_if_kept(update.largest_second);
  Wide average = load_if_kept(update.average);

  // The rate comes from the clock in GPU memory: as an argument, a graph would freeze it.
  const std::int64_t step = update.clock->step;
  const StepRates rates = step_rates(update.rule, update.schedule, step);
  const Regularization penalty = at < update.regularized ? update.penalty : Regularization{};
#pragma unroll
  for (int i = 0; i < kWidth; ++i) {
    Moments moments{first[i], second[i], largest[i]};
    values[i] = updated_weight(update.rule.kind, update.rule, rates, penalty, values[i],
                               gradients[i] * update.gradient_unscale, moments);
    first[i] = moments.first;
    second[i] = moments.second;
    largest[i] = moments.largest_second;
    average[i] += average_share(update.average_decay, step) * (values[i] - average[i]);
  }

  store_if_kept(update.values, values);
  store_if_kept(update.first, first);
  store_if_kept(update.second, second);
  store_if_kept(update.largest_second, largest);
  store_if_kept(update.average, average);
  if (update.narrow_values) {
    store(update.narrow_values.as<Pack<__half, kWidth>>()[at / kWidth], values);
  }
}

}  // namespace digitlab::cuda
