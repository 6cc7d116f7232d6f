#pragma once

#include <array>
#include <span>
#include <vector>

#include "geometry/shapes.hpp"

namespace jetpinn::geometry {

/// A vertex of the region's outline in the plane of two axes. It extends along all the others.
struct Corner {
  std::array<int, 2> axes;
  std::array<double, 2> position;  // physical
  double angle;                    // inside the region, in radians; above pi if re-entrant
};

/// Where the problem is posed: a shape, clipped to the domain's box. Cheap to copy.
class Region {
 public:
  /// The whole box.
  explicit Region(Shapes shapes);
  /// Throws InputError, also if the region has no points.
  Region(expr::Scope& scope, Shapes shapes, const expr::Text& text);

  const std::vector<Axis>& axes() const;
  const Shapes& shapes() const;
  bool is_box() const;

  /// Whether a point (physical, by axis) lies in the closed region and within the ranges of time
  /// and the parameters, give or take rounding.
  bool contains(std::span<const double> point) const;

  /// Without nearly straight vertices, and without those that a periodic face makes.
  std::vector<Corner> corners() const;
};

}  // namespace jetpinn::geometry
