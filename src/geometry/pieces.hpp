#pragma once

// place = narrowed {"or" narrowed}
// narrowed = part {"and" part}
// part = "boundary" | "interior" | shape | axis "=" constant | "(" place ")" | test

#include <map>
#include <vector>

#include "expr/scope.hpp"
#include "geometry/region.hpp"

namespace jetpinn::geometry {

/// The points of the closed region that meet all of these.
struct Piece {
  /// A test `inside(shape)` or `not inside(shape)`. Unlike a filter, it guides the sampling.
  struct Side {
    Shape shape;
    bool is_inside;
  };

  std::map<int, double> pins;  // by axis
  bool on_boundary = false;
  std::vector<Shape> surfaces;
  std::vector<Side> sides;
  expr::Id filter = expr::kOne;

  bool is_on_surface() const { return on_boundary || !surfaces.empty(); }
};

/// The place as a union of pieces: first plain slices, no two of which have the same pins, then
/// other slices, then shapes' surfaces and last the boundary.
std::vector<Piece> parse_pieces(expr::Scope& scope, const Region& region, const expr::Text& text);

}  // namespace jetpinn::geometry
