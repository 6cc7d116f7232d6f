#pragma once

// The default strategy, window by window. Budgets are in multiply-adds.

#include <vector>

#include "solve/training/windows.hpp"

namespace jetpinn::solver {

std::vector<Outcome> in_equal_windows(const problem::Problem& whole, int windows, double budget,
                                      Journal& journal);

/// Each window is halved until its residual comes below `lost`. Nothing if the first never does, as
/// on a start with a jump. Takes what it spends from `budget`.
std::vector<Outcome> in_fitted_windows(const problem::Problem& whole, double lost, double& budget,
                                       Journal& journal);

}  // namespace jetpinn::solver
