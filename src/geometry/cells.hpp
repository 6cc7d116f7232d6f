#pragma once

#include <vector>

#include "geometry/cell.hpp"
#include "geometry/pieces.hpp"

namespace jetpinn::geometry {

/// The union of the pieces as cells that are not empty and do not overlap, in the order of their
/// groups. `axes` are the region's, perhaps with other bounds for time. Throws InputError at
/// `text`.
std::vector<Cell> make_cells(expr::Graph& graph, const Region& region,
                             const std::vector<Axis>& axes, const std::vector<Piece>& pieces,
                             const expr::Text& text);

}  // namespace jetpinn::geometry
