#pragma once

#include <optional>
#include <string>
#include <vector>

#include "problem/problem.hpp"

namespace jetpinn::solver {

/// What the residuals of the data terms say. Each observed quantity counts by itself, and without
/// its gaps.
struct DataMisfit {
  /// Which data the fit misses by more than noise explains, as a clause.
  std::optional<std::string> gross;
  /// The largest RMS residual that is the networks' doing rather than the data's: it is small, and
  /// neighbours share its sign.
  double smooth = 0;

  void add(const problem::Problem& problem, int term, const ir::Points& points,
           const std::vector<double>& residuals);
};

}  // namespace jetpinn::solver
