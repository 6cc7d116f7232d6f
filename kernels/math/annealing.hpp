#pragma once

// Annealed loss weights (Wang, Teng and Perdikaris, 2021). Term 0 keeps the multiplier 1, and each
// other term's multiplier λ moves toward
//
//   max |∇L₀| / statistic(|∇Lᵢ|)
//
// where Lᵢ includes the term's fixed weight. Only the nonzero entries of weight matrices count.
//
// The target needs a limit. Near a minimum ∇L₀ = -λ∇Lᵢ, so the ratio is λ times a factor well
// above 1: unchecked, λ grows until the network meets the conditions and ignores the equations.

#include <cstdint>

#include "kernels/math/lane.hpp"

namespace jetpinn::math {

inline constexpr double kSmallestMultiplier = 1e-8;

enum class Statistic : int {
  Mean,      // the average of the matrices' own means, over the matrices with a nonzero entry
  Quantile,  // over the entries of all matrices together
};

struct AnnealingRule {
  std::int64_t every = 0;  // steps between updates, starting with step 0; 0 is never
  Statistic statistic = Statistic::Mean;
  double quantile = 0;
  bool weighted = false;  // measure ∇(λLᵢ), so that λ settles at the ratio's square root
  double alpha = 0;
  double limit = 1 / kSmallestMultiplier;  // on the target
};

JETPINN_INLINE bool anneals_at(const AnnealingRule& rule, std::int64_t step) {
  return rule.every > 0 && step % rule.every == 0;
}

/// The quantile is the entry of this rank, from 0, among `count` > 0 sorted magnitudes.
JETPINN_INLINE int quantile_rank(const AnnealingRule& rule, int count) {
  return static_cast<int>(rule.quantile * (count - 1));
}

/// `statistic` is 0 for a gradient with no nonzero entry. Without evidence, λ stays as it is.
JETPINN_INLINE double anneal(const AnnealingRule& rule, double multiplier, double largest,
                             double statistic) {
  const bool measured = largest > 0 && largest < HUGE_VAL && statistic > 0 && statistic < HUGE_VAL;
  if (!measured) return multiplier;
  const double target = largest / statistic / (rule.weighted ? multiplier : 1);
  const double bounded = std::fmin(std::fmax(target, kSmallestMultiplier), rule.limit);
  return (1 - rule.alpha) * multiplier + rule.alpha * bounded;
}

}  // namespace jetpinn::math
