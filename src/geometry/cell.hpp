#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "expr/evaluator.hpp"
#include "geometry/axis.hpp"
#include "geometry/unit_points.hpp"

namespace jetpinn::geometry {

/// A box in physical coordinates, flat along its pinned axes, less what its filter rejects.
struct Cell {
  std::vector<Interval> sides;
  std::optional<expr::FixedProgram> filter;  // of the coordinates; 0 rejects
  double acceptance = 1;                     // the share of the box that passes
  double measure = 1;                        // in units of the domain's sides

  int dimension() const;
};

/// Below this, drawing by rejection would take too long.
inline constexpr double kLowestAcceptance = 1e-4;

/// The share of evenly spread trial points that pass the filter. The `cells` of one place share a
/// budget, so that an empty place is refused quickly however many faces it has.
double estimate_acceptance(const Cell& cell, std::size_t cells);

/// Writes `count` points; the values along axis i start at `out + i * stride`.
void draw(const Cell& cell, Method method, Random& random, std::size_t count, double* out,
          std::size_t stride);

}  // namespace jetpinn::geometry
