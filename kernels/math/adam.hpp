#pragma once

// Adam (Kingma and Ba, 2015) with its usual constants, and a learning rate that decays smoothly.

#include <cstdint>

#include "kernels/math/lane.hpp"

namespace jetpinn::math {

inline constexpr double kAdamBeta1 = 0.9;
inline constexpr double kAdamBeta2 = 0.999;
inline constexpr double kAdamEpsilon = 1e-8;

/// initial · decay^(step / decay_every)
struct LearningRate {
  double initial = 1e-3;
  double decay = 1;
  double decay_every = 1000;
};

/// One step's learning rate and epsilon, with both bias corrections folded in.
struct AdamFactors {
  double rate;
  double epsilon;
};

/// `step` counts from 0.
JETPINN_INLINE AdamFactors adam_factors(const LearningRate& rate, std::int64_t step) {
  const auto taken = static_cast<double>(step);
  const double root = sqrt(1 - pow(kAdamBeta2, taken + 1));
  const double decayed = rate.initial * pow(rate.decay, taken / rate.decay_every);
  return {decayed * root / (1 - pow(kAdamBeta1, taken + 1)), kAdamEpsilon * root};
}

template <class Lane>
JETPINN_INLINE void adam_update(const AdamFactors& factors, Lane gradient, Lane& mean,
                                Lane& mean_square, Lane& parameter) {
  mean = Lane(kAdamBeta1) * mean + Lane(1 - kAdamBeta1) * gradient;
  mean_square = Lane(kAdamBeta2) * mean_square + Lane(1 - kAdamBeta2) * gradient * gradient;
  parameter = parameter - Lane(factors.rate) * mean / (sqrt(mean_square) + Lane(factors.epsilon));
}

}  // namespace jetpinn::math
