#pragma once

// Curves and spheres, covered evenly in the scaled coordinates.

#include <memory>
#include <vector>

#include "geometry/patch.hpp"
#include "geometry/ring.hpp"

namespace jetpinn::geometry {

/// A disk or a ball.
struct Round {
  std::vector<int> axes;
  std::vector<double> centre;
  double radius = 0;
};

/// The ring runs anticlockwise.
std::shared_ptr<const Warp> ring_warp(const std::vector<Axis>& axes, Plane plane, const Ring& ring);

/// Where a plane cuts the surface of `round`, whose normals the points get.
std::shared_ptr<const Warp> circle_warp(const std::vector<Axis>& axes, Plane plane, Circle circle,
                                        const Round& round);

std::shared_ptr<const Warp> sphere_warp(const std::vector<Axis>& axes, const Round& ball);

}  // namespace jetpinn::geometry
