#pragma once

// What the ranks tell each other before and after training. Both calls are collective.

#include <optional>

#include "jetpinn/solution.hpp"
#include "mpi/link.hpp"

namespace jetpinn::solver {

/// Only rank 0's problem is solved, so another would silently get the wrong solution. Throws
/// InputError on every rank.
void require_same_problem(const Ranks& ranks, const Problem& problem);

/// Rank 0's solution, on every rank.
Solution spread_solution(mpi::Link& link, const Problem& problem, std::optional<Solution> solution,
                         int threads);

}  // namespace jetpinn::solver
