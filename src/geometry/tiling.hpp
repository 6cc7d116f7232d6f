#pragma once

#include <cstddef>
#include <vector>

#include "geometry/cell.hpp"

namespace jetpinn::geometry {

/// The points of the patch that pass the test, without a filter and with the acceptance left to
/// estimate. Tiles are split and dropped until few points are rejected and few questions asked, or
/// until there are `most_tiles`. There are none if no point passes.
Cell tile(const std::vector<Axis>& axes, Patch patch, const Shape& test, std::size_t most_tiles);

}  // namespace jetpinn::geometry
