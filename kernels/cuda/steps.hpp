#pragma once

// The kernels that steer a graph of Adam steps from device memory.

#include <cstdint>

#include "kernels/cuda/launch.hpp"
#include "kernels/math/adam.hpp"
#include "kernels/math/annealing.hpp"

namespace jetpinn::cuda {

inline constexpr int kMaxGraphSteps = kThreads;

/// All that differs between two launches of a graph, for each of its steps.
struct StepTable {
  std::int64_t* draws;
  math::AdamFactors* factors;
  math::AnnealingRule* rule;  // one for all steps
};

/// One block fills the table for kMaxGraphSteps steps.
struct BeginSteps {
  StepTable table;
  std::int64_t first;
  std::int64_t steps_per_batch;
  math::LearningRate learning_rate;
  math::AnnealingRule rule;

  static Kernel<BeginSteps> kernel();
};

/// A weight matrix's place in the parameter vector.
struct Extent {
  int first;
  int size;
};

inline constexpr int kRadix = 256;  // a quantile is selected one byte at a time

/// Block b updates the multiplier of term b + 1.
template <class Real>
struct Anneal {
  static constexpr int kRounds = sizeof(Real);
  static constexpr int kSharedBytes = kReductionBytes + sizeof(int[kRounds][kRadix]);

  const math::AnnealingRule* rule;
  const Real* gradients;  // [term][parameter]
  int length;
  const Extent* matrices;
  int matrix_count;
  double* multipliers;

  Kernel<Anneal> kernel() const;
};

}  // namespace jetpinn::cuda
