#pragma once

#include <vector>

#include "solve/training/windows.hpp"

namespace jetpinn::solver {

/// The default: Levenberg-Marquardt on the whole problem, or window by window where that stalls.
/// Every decision rests on counts of steps and estimates of operations, so that a run repeats.
std::vector<Outcome> run_strategy(const problem::Problem& problem, Journal& journal);

}  // namespace jetpinn::solver
