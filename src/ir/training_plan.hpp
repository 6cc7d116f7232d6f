#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "kernels/math/adam.hpp"
#include "kernels/math/annealing.hpp"

namespace jetpinn::ir {

enum class Precision { F32, F64 };

/// Checkpoints hold these numbers, so a new one goes last.
enum class Optimizer { Adam, Lbfgs, Lm };
inline constexpr std::array kOptimizerNames = {"adam", "lbfgs", "lm"};

struct TrainingStage {
  Optimizer optimizer = Optimizer::Adam;
  std::int64_t steps = 0;
  math::LearningRate learning_rate;  // Adam
  bool average = true;               // Adam: end on the mean of the last steps, if that is better
  int history = 50;                  // L-BFGS
};

/// `[[train]]`, `[weighting]`, `[run]` and training's part of `[sampling]` and `[time]`, as the
/// user gave them.
struct TrainingPlan {
  std::vector<TrainingStage> stages;  // empty for the default strategy
  math::AnnealingRule annealing;
  bool automatic_limit = false;                // the rule's limit is to follow from the first loss
  std::optional<std::int64_t> resample_every;  // 0 is never
  std::optional<bool> adaptive;                // whether points crowd where the residual is large
  int windows = 0;                             // 0 if not given
  std::uint64_t seed = 0;
  Precision precision = Precision::F64;
  std::optional<double> tolerance;
  std::optional<double> max_seconds;

  /// Annealing needs Adam, which that does not have.
  bool uses_default_strategy() const { return stages.empty() && annealing.every == 0; }
};

}  // namespace jetpinn::ir
