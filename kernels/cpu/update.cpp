// The optimiser's sweep over the flat parameter buffer, and Muon's momentum.

#include <numeric>

#include "kernels/cpu/elements.hpp"
#include "kernels/cpu/tasks.hpp"
#include "kernels/cpu/threads.hpp"

namespace digitlab::cpu {
namespace {

template <UpdateKind kKind>
void apply_rule(const Update update, const StepRates rates, const Regularization penalty, int first,
                int end) {
#pragma GCC ivdep
  for (int i = first; i < end; ++i) {
    Moments moments;
    if constexpr (keeps_first(kKind)) moments.first = update.first[i];
    if constexpr (keeps_second(kKind)) moments.second = update.second[i];
    if constexpr (keeps_largest(kKind)) moments.largest_second = update.largest_second[i];
    update.values[i] = updated_weight(kKind, update.rule, rates, penalty, update.values[i],
                                      update.gradients[i] * update.gradient_unscale, moments);
    if constexpr (keeps_first(kKind)) update.first[i] = moments.first;
    if constexpr (keeps_second(kKind)) update.second[i] = moments.second;
    if constexpr (keeps_largest(kKind)) update.largest_second[i] = moments.largest_second;
  }
}

// In runs short enough that the new values are still in the cache for their copies.
void update_range(const Update& update, const StepRates& rates, int first, int end) {
  constexpr int kRun = 1024;
  const float share = average_share(update.average_decay, update.clock->step);
  while (first < end) {
    const bool regularized = first < update.regularized;
    const int stop = std::min({first + kRun, end, regularized ? update.regularized : end});
    using enum UpdateKind;
    with_constant<sgd, momentum, nesterov, adagrad, rmsprop, adam, amsgrad>(
        update.rule.kind, [&](auto kind) {
          apply_rule<kind()>(update, rates, regularized ? update.penalty : Regularization{}, first,
                             stop);
        });
    if (update.narrow_values) {
      store(update.values + first, stop - first, update.narrow_values, first);
    }
    for (int i = first; update.average && i < stop; ++i) {
      update.average[i] += share * (update.values[i] - update.average[i]);
    }
    first = stop;
  }
}

}  // namespace

Task prepare(const Update& update) {
  const Shares shares(update.count / kFloatsPerLine, kFloatsPerLine);
  return [=] {
    const StepRates rates = step_rates(update.rule, update.schedule, update.clock->step);
    shares.run([&](int /*part*/, int first, int end) {
      update_range(update, rates, first * kFloatsPerLine, end * kFloatsPerLine);
    });
  };
}

Task prepare(const MuonMomentum& muon) {
  const Shares shares(muon.count, 1);
  return [=, squares = std::vector<float>(shares.parts())]() mutable {
    shares.run([&](int part, int first, int end) {
      const float beta = muon.beta;
      const float unscale = muon.gradient_unscale;
      float sum = 0.0f;
#pragma omp simd reduction(+ : sum)
      for (int i = first; i < end; ++i) {
        const float blend = muon_blend(beta, muon.gradient[i] * unscale, muon.momentum[i]);
        muon.gradient[i] = blend;
        sum += blend * blend;
      }
      squares[part] = sum;
    });
    const float scale = muon_scale(std::accumulate(squares.begin(), squares.end(), 0.0f));
    shares.run([&](int /*part*/, int first, int end) {
      with_elements(muon.output, [=]<class Element>(Element* output) {
        for (int i = first; i < end; ++i) output[i] = narrow<Element>(muon.gradient[i] * scale);
      });
    });
  };
}

}  // namespace digitlab::cpu
