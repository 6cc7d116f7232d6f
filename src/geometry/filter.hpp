#pragma once

#include <optional>
#include <vector>

#include "expr/graph.hpp"
#include "geometry/drafts.hpp"

namespace jetpinn::geometry {

/// Simplifies a draft's filter on its patch, and moves plain bounds such as `x < 1` out of it, so
/// that even a thin strip costs little to sample. Gives nothing if no point is left.
std::optional<Draft> absorb_filter(expr::Graph& graph, const std::vector<Axis>& axes, Draft draft);

}  // namespace jetpinn::geometry
