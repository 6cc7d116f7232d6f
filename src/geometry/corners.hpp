#pragma once

#include <array>
#include <vector>

#include "geometry/axis.hpp"

namespace jetpinn::geometry {

class Shape;

/// A vertex of the region's outline in the plane of two axes. It extends along the others, though
/// in 3D perhaps not all the way.
struct Corner {
  std::array<int, 2> axes;
  std::array<double, 2> position;  // physical
  double angle;                    // inside the region, in radians; above pi if re-entrant
};

/// In the planes of the first three space axes. Leaves out vertices within 10 degrees of straight,
/// and those on periodic faces.
std::vector<Corner> find_corners(const std::vector<Axis>& axes, const Shape& region);

}  // namespace jetpinn::geometry
