#pragma once

#include <vector>

#include "solve/training/windows.hpp"

namespace jetpinn::solver {

/// Runs the plan's stages on each window in turn. A window starts from the last one's parameters.
std::vector<Outcome> run_stages(const problem::Problem& problem, Journal& journal);

}  // namespace jetpinn::solver
