#pragma once

// What training does where the problem file is silent.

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

}  // namespace jetpinn::solver
