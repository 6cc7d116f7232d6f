#pragma once

#include <span>
#include <vector>

#include "geometry/corners.hpp"
#include "geometry/shapes.hpp"

namespace jetpinn::geometry {

/// Where the problem is posed: a shape, clipped to the domain's box.
class Region {
 public:
  /// The whole box.
  explicit Region(Shapes shapes);
  /// Throws InputError, also if the region has no points.
  Region(expr::Scope& scope, Shapes shapes, const expr::Text& text);

  const std::vector<Axis>& axes() const { return shapes_.axes(); }
  const Shapes& shapes() const { return shapes_; }
  const Shape& shape() const { return shape_; }
  bool is_box() const { return closure_ == nullptr; }

  /// Whether a point (physical, by axis) lies in the closed region and within the ranges of time
  /// and the parameters, give or take rounding.
  bool contains(std::span<const double> point) const;

  /// Computed at each call; see `find_corners`.
  std::vector<Corner> corners() const { return find_corners(axes(), shape_); }

 private:
  Shapes shapes_;
  Shape shape_;
  PrimitivePtr closure_;
};

}  // namespace jetpinn::geometry
