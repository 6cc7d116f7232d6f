#pragma once

// place = narrowed {"or" narrowed}
// narrowed = part {"and" part}
// part = "boundary" | "box" | "interior" | axis "=" constant | "(" place ")" | test

#include <map>
#include <vector>

#include "expr/scope.hpp"
#include "geometry/axis.hpp"

namespace jetpinn::geometry {

/// The points of the domain that have the pinned coordinates and pass the filter.
struct Piece {
  std::map<int, double> pins;  // by axis
  expr::Id filter = expr::kOne;
};

/// The place as a union of pieces, no two of which have the same pins.
std::vector<Piece> parse_pieces(expr::Scope& scope, const std::vector<Axis>& axes,
                                const expr::Text& text);

}  // namespace jetpinn::geometry
