#pragma once

// `at` and `integral` read the fields away from the point, where the networks may never have been
// trained.

#include <vector>

#include "problem/statement.hpp"

namespace jetpinn::problem {

/// Refuses a requirement that reads a field outside the region, at any of a few hundred points.
void check_reach(Statement& statement);

/// `quantity`, but NaN wherever it would read a field outside the region.
expr::Id within_reach(expr::Graph& graph, expr::Id quantity, const geometry::Region& region);

}  // namespace jetpinn::problem
