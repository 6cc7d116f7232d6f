#pragma once

#include <vector>

#include "expr/graph.hpp"

namespace jetpinn::expr {

/// Values on a rectilinear grid.
struct Grid {
  std::vector<std::vector<double>> knots;  // by axis, strictly rising
  std::vector<double> values;              // the last axis runs fastest
};

/// The piecewise multilinear interpolant. Beyond the grid it holds the end value, unless the
/// argument is a coordinate: there the end cell goes on, so a face keeps its slope despite
/// rounding.
Id interpolate(Graph& graph, const Grid& grid, const std::vector<Id>& arguments);

}  // namespace jetpinn::expr
