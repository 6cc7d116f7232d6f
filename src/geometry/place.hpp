#pragma once

#include <cstddef>
#include <vector>

#include "expr/scope.hpp"
#include "geometry/axis.hpp"
#include "geometry/cell.hpp"

namespace jetpinn::geometry {

/// Where a term holds: a union of cells of one dimension, none of them empty.
class Place {
 public:
  /// Throws InputError.
  Place(expr::Scope& scope, const std::vector<Axis>& axes, const expr::Text& text);

  /// 0 for isolated points, which are then the cells.
  int dimension() const { return cells_.front().dimension(); }
  std::size_t cell_count() const { return cells_.size(); }
  /// At how many different values of the axis some cell is pinned.
  int slices_along(int axis) const;

  /// Writes physical coordinates as [axis][point]. Each cell's share of the points follows its
  /// measure to within one point, and exactly on average.
  void sample(Method method, Random& random, std::size_t count, double* out) const;

 private:
  std::vector<Cell> cells_;
  double measure_ = 0;
};

}  // namespace jetpinn::geometry
