#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "expr/scope.hpp"
#include "geometry/axis.hpp"
#include "geometry/cell.hpp"
#include "geometry/region.hpp"

namespace jetpinn::geometry {

/// How a place treats the time axis, if there is one.
struct Timing {
  /// Other bounds for `t`. The place may then be empty.
  std::optional<Interval> window = std::nullopt;
  /// `t` is not sampled: where the text does not pin it, the points get its low bound.
  bool discrete = false;
};

/// Where a term holds: a union of cells of one dimension, none of them empty.
class Place {
 public:
  /// Throws InputError.
  Place(expr::Scope& scope, const std::vector<Axis>& axes, const expr::Text& text);
  /// Throws InputError. Keeps no reference to its arguments.
  Place(expr::Scope& scope, const Region& region, const expr::Text& text,
        const Timing& timing = {});

  /// Only in a window. Nothing else may be asked of an empty place.
  bool empty() const { return cells_.empty(); }
  /// Whether it extends along every axis that is sampled, and is not pinned in time.
  bool is_interior() const;
  /// The values at which cells are pinned in time, ascending.
  std::vector<double> times() const;
  /// Whether every cell is pinned in time.
  bool is_pinned_in_time() const;
  /// Whether every point has a normal: on the boundary or on a shape's surface.
  bool has_normals() const;

  /// Over all sampled axes. 0 for isolated points, which are then the cells.
  int dimension() const { return cells_.front().dimension(); }
  std::size_t cell_count() const { return cells_.size(); }
  /// At how many different values of the axis some cell is pinned.
  int slices_along(int axis) const;

  /// Writes physical coordinates as [axis][point]. Each cell's share of the points follows its
  /// measure to within one point, and exactly on average.
  void sample(Method method, Random& random, std::size_t count, double* out) const;
  /// Also writes unit normals in physical space as [axis][point], 0 along time and parameters.
  void sample(Method method, Random& random, std::size_t count, double* out, double* normals) const;

 private:
  std::vector<Cell> cells_;
  double measure_ = 0;
};

}  // namespace jetpinn::geometry
