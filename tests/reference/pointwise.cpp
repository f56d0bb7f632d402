#include "tests/reference/pointwise.hpp"

#include <cmath>

#include "kernels/math/random.hpp"

namespace digitlab::reference {
namespace {

constexpr double kEpsilon = 1e-5;
constexpr double kMomentum = 0.1;

// A value for each channel, repeated at every position of a tensor like `like`.
Values repeated(const Values& per_channel, const Values& like) {
  Values result(like.size());
  for (std::size_t i = 0; i < result.size(); ++i) result[i] = per_channel[i % per_channel.size()];
  return result;
}

Values channel_sums(const Values& values, int channels) {
  Values sums(channels);
  for (std::size_t i = 0; i < values.size(); ++i) sums[i % channels] += values[i];
  return sums;
}

// Every intermediate value of a chain's forward pass.
struct Stages {
  double positions = 0;
  Values biased;
  Values mean;
  Values centred;
  Values variance;
  Values inverse_deviation;
  Values normalized;
  Values norm_output;
};

Stages stages_of(const Chain& chain, const Values& input) {
  const Norm& norm = chain.norm;
  Stages s;
  s.positions = static_cast<double>(input.size()) / chain.channels;
  s.biased = chain.bias.empty() ? input : plus(input, repeated(chain.bias, input));
  const Values x = activated(chain.before, s.biased, chain.leak);
  s.norm_output = x;
  if (norm.mode == NormMode::none) return s;

  const bool training = norm.mode == NormMode::training;
  const auto means = [&](const Values& values) {
    return scaled(channel_sums(values, chain.channels), 1 / s.positions);
  };
  s.mean = training ? means(x) : norm.running_mean;
  s.centred = plus(x, repeated(scaled(s.mean, -1), x));
  s.variance = training ? means(times(s.centred, s.centred)) : norm.running_variance;
  for (const double v : s.variance) s.inverse_deviation.push_back(1 / std::sqrt(v + kEpsilon));
  s.normalized = times(s.centred, repeated(s.inverse_deviation, x));
  s.norm_output = plus(times(s.normalized, repeated(norm.gain, x)), repeated(norm.offset, x));
  return s;
}

// The chain rule, by way of the normalised value, the batch's variance and the batch's mean.
Values norm_input_gradient(const Chain& chain, const Stages& s, const Values& output_gradient) {
  const Values by_normalized = times(output_gradient, repeated(chain.norm.gain, s.centred));
  Values by_centred = times(by_normalized, repeated(s.inverse_deviation, s.centred));
  if (chain.norm.mode == NormMode::inference) return by_centred;

  Values by_variance = channel_sums(times(by_normalized, s.centred), chain.channels);
  for (int c = 0; c < chain.channels; ++c) {
    by_variance[c] *= -0.5 * std::pow(s.variance[c] + kEpsilon, -1.5);
  }
  const Values variance_slopes = scaled(s.centred, 2 / s.positions);
  by_centred = plus(by_centred, times(variance_slopes, repeated(by_variance, s.centred)));
  const Values by_mean = scaled(channel_sums(by_centred, chain.channels), -1);
  return plus(by_centred, repeated(scaled(by_mean, 1 / s.positions), s.centred));
}

Values tracked(const Values& running, const Values& batch) {
  return plus(scaled(running, 1 - kMomentum), scaled(batch, kMomentum));
}

Values dropped(const Chain& chain, const Values& values) {
  return chain.dropout.empty() ? values : times(values, chain.dropout);
}

}  // namespace

Values dropout_factors(std::size_t count, float rate, std::uint64_t seed, std::int64_t step,
                       std::uint32_t layer) {
  const RandomStream random(seed, Purpose::dropout, step, layer);
  Values factors(count);
  for (std::size_t i = 0; i < count; ++i) {
    if (random.uniform(i) >= rate) factors[i] = 1 / (1.0 - rate);
  }
  return factors;
}

ChainOutput forward(const Chain& chain, const Values& input) {
  const Stages s = stages_of(chain, input);
  ChainOutput result{dropped(chain, activated(chain.after, s.norm_output, chain.leak)), s.mean,
                     s.inverse_deviation, chain.norm.running_mean, chain.norm.running_variance};
  if (chain.norm.mode != NormMode::training) return result;

  result.running_mean = tracked(result.running_mean, s.mean);
  if (s.positions > 1) {
    const Values unbiased = scaled(s.variance, s.positions / (s.positions - 1));
    result.running_variance = tracked(result.running_variance, unbiased);
  }
  return result;
}

ChainGradients backward(const Chain& chain, const Values& input, const Values& output_gradient) {
  const Stages s = stages_of(chain, input);
  ChainGradients result;
  Values gradient =
      times(dropped(chain, output_gradient), slopes(chain.after, s.norm_output, chain.leak));
  if (chain.norm.mode != NormMode::none) {
    result.gain = channel_sums(times(gradient, s.normalized), chain.channels);
    result.offset = channel_sums(gradient, chain.channels);
    gradient = norm_input_gradient(chain, s, gradient);
  }
  result.input = times(gradient, slopes(chain.before, s.biased, chain.leak));
  result.bias = channel_sums(result.input, chain.channels);
  return result;
}

}  // namespace digitlab::reference
