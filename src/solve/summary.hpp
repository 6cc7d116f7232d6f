#pragma once

#include "jetpinn/summary.hpp"
#include "solve/memory.hpp"
#include "solve/training/training.hpp"

namespace jetpinn::solver {

/// Without standard errors.
std::vector<UnknownSummary> unknowns_of(const Window& window);

Summary summarize(const problem::Problem& problem, const TrainingResult& result,
                  const Machine& machine);

}  // namespace jetpinn::solver
