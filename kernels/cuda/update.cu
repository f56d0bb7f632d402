// The optimiser's step. All parameters lie in one flat buffer, so one kernel serves every layer.

#include "kernels/cuda/enqueue.hpp"
#include "kernels/cuda/simt/launch.cuh"
#include "kernels/cuda/simt/pack.cuh"

namespace digitlab::cuda {
namespace {

using Four = Floats<4>;

// State that a rule does not keep has no array.
__device__ __forceinline__ Four load_if_kept(const float* array, int first) {
  Four values{};
  if (array != nullptr) values = *reinterpret_cast<const Four*>(array + first);
  return values;
}

__device__ __forceinline__ void store_if_kept(float* array, int first, const Four& values) {
  if (array != nullptr) *reinterpret_cast<Four*>(array + first) = values;
}

__global__ void update_parameters(Update update) {
  if (thread_number() >= update.count / Four::kWidth) return;
  const int at = thread_number() * Four::kWidth;
  const Four gradients = load_if_kept(update.gradients, at);
  Four values = load_if_kept(update.values, at);
  Four first = load_if_kept(update.first, at);
  Four second = load_if_kept(update.second, at);
  Four largest = load_if_kept(update.largest_second, at);
  Four average = load_if_kept(update.average, at);

  // The rate comes from the clock in GPU memory: as an argument, a graph would freeze it.
  const std::int64_t step = update.clock->step;
  const StepRates rates = step_rates(update.rule, update.schedule, step);
  const Regularization penalty = at < update.regularized ? update.penalty : Regularization{};
#pragma unroll
  for (int i = 0; i < Four::kWidth; ++i) {
    Moments moments{first[i], second[i], largest[i]};
    values[i] = updated_weight(update.rule.kind, update.rule, rates, penalty, values[i],
                               gradients[i] * update.gradient_unscale, moments);
    first[i] = moments.first;
    second[i] = moments.second;
    largest[i] = moments.largest_second;
    average[i] += average_share(update.average_decay, step) * (values[i] - average[i]);
  }

  store_if_kept(update.values, at, values);
  store_if_kept(update.first, at, first);
  store_if_kept(update.second, at, second);
  store_if_kept(update.largest_second, at, largest);
  store_if_kept(update.average, at, average);
  if (update.narrow_values)
    store(update.narrow_values.as<Pack<__half, 4>>()[thread_number()], values);
}

}  // namespace

void enqueue(Queue& queue, const Update& update) {
  launch_threads(queue, update_parameters, update.count / Four::kWidth, update);
}

}  // namespace digitlab::cuda
