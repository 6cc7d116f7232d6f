#pragma once

#include <vector>

#include "solve/training/corner_fading.hpp"

namespace jetpinn::solver {

/// Even a large pool has next to no points at the small scales of a singular corner, where a
/// network is then free to go astray. These are sifted once from millions, about equally many for
/// each halving of the distance, and join every pool of their term.
class CornerPoints {
 public:
  CornerPoints() = default;
  CornerPoints(const problem::Problem& problem, int term, const CornerFading& fading);

  /// Appends the points to an even `pool`. Returns weights for all, under which a plain mean is
  /// again one over the place.
  std::vector<double> join(const problem::Problem& problem, ir::Points& pool) const;

 private:
  std::vector<double> chances(const problem::Problem& problem, const ir::Points& points) const;

  std::vector<CornerFading::Corner> corners_;
  int dimension_ = 0;  // of the place, across the corners
  double candidates_ = 0;
  std::vector<std::vector<double>> columns_;
};

}  // namespace jetpinn::solver
