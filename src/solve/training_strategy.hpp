#pragma once

// What training does where the problem file is silent.

#include <cmath>

#include "ir/training_plan.hpp"

namespace jetpinn::solver {

inline constexpr double kDefaultTolerance = 1e-3;

/// Adam finds the solution's shape, and L-BFGS its digits.
inline std::vector<ir::TrainingStage> default_stages() {
  return {{.optimizer = ir::Optimizer::Adam, .steps = 2000, .learning_rate = {3e-3, 0.5, 1000}},
          {.optimizer = ir::Optimizer::Lbfgs, .steps = 30000, .learning_rate = {}, .history = 200}};
}

/// Fixed points overfit. L-BFGS keeps a sample for longer, because it must learn its curvature.
inline std::int64_t default_resample_every(ir::Optimizer optimizer) {
  return optimizer == ir::Optimizer::Adam ? 10 : 200;
}

/// Strongly forced equations need heavy conditions, and weakly forced ones drown under them. So the
/// limit on annealed multipliers follows the equations' weighted loss before training. It stays low
/// until that loss has halved, since heavy conditions can flatten a young network for good.
inline double default_multiplier_limit(double first_loss, double loss) {
  constexpr double kLeast = 10;
  return loss > first_loss / 2 ? kLeast : std::fmax(kLeast, first_loss / 8);
}

}  // namespace jetpinn::solver
