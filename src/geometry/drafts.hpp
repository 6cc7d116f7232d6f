#pragma once

#include <vector>

#include "geometry/pieces.hpp"

namespace jetpinn::geometry {

/// The points of a patch that pass a test and a filter. There may be none.
struct Draft {
  Patch patch;
  Shape test;
  expr::Id filter = expr::kOne;
  const Primitive* source = nullptr;  // null for a slice or the box
};

/// Drafts that make up a piece, and do not overlap. `box` has the piece's pins. On the boundary
/// their normals point out of the region, and elsewhere out of the piece's first shape.
std::vector<Draft> draft_piece(const Region& region, const Piece& piece, const Bounds& box);

/// For a piece that is on a surface and pinned along several space axes: the point or line where
/// faces meet, which no one face may have. It has no normal.
std::vector<Draft> draft_joint(const Region& region, const Piece& piece, const Bounds& box);

/// Which points of a patch in the region lie in a piece, apart from its filter.
Shape part_in(const Region& region, const Piece& piece, const Patch& patch);

}  // namespace jetpinn::geometry
