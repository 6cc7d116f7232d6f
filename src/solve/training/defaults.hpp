#pragma once

// What training does where the problem file is silent.

#include <cmath>

#include "ir/training_plan.hpp"
#include "network/architecture.hpp"

namespace jetpinn::solver {

inline constexpr double kDefaultTolerance = 1e-4;

/// The user's stages, or those for where Levenberg-Marquardt does not serve: Adam finds the
/// solution's shape, and L-BFGS its digits.
inline std::vector<ir::TrainingStage> stages_to_run(const ir::TrainingPlan& plan) {
  if (!plan.stages.empty()) return plan.stages;
  return {{.optimizer = ir::Optimizer::Adam, .steps = 2000, .learning_rate = {3e-3, 0.5, 1000}},
          {.optimizer = ir::Optimizer::Lbfgs, .steps = 30000, .learning_rate = {}, .history = 200}};
}

/// Of an MLP's first layer under Levenberg-Marquardt, which likes a livelier start than Adam.
inline constexpr double kFirstFrequency = 4;

/// Fixed points overfit. L-BFGS keeps a sample for longer, because it must learn its curvature.
inline std::int64_t default_resample_every(ir::Optimizer optimizer) {
  return optimizer == ir::Optimizer::Adam ? 10 : 200;
}

/// Strongly forced equations need heavy conditions, and weakly forced ones drown under them. So the
/// limit on annealed multipliers follows the equations' weighted loss before training.
inline double default_multiplier_limit(double first_loss, double loss, network::Kind kind) {
  constexpr double kLeast = 10;
  const double full = first_loss / 8;
  if (!(full > kLeast)) return kLeast;
  if (loss <= first_loss / 2) return full;
  // Until it has found the forcing, heavy conditions can flatten a network for good. The MLP, which
  // starts as an odd function, bears none at all.
  return kind == network::Kind::Mlp ? 1 : kLeast;
}

}  // namespace jetpinn::solver
