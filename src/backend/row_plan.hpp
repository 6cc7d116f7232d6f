#pragma once

#include <vector>

#include "ir/network.hpp"

namespace jetpinn::backend {

struct RowPlan {
  std::vector<math::Step> steps;
  int rows = 0;
  int output_row = 0;  // the outputs' rows are consecutive, and so are their adjoints'
  int output_adjoint_row = 0;
};

/// Gives every value rows of its own, and lets adjoints whose lives do not overlap share theirs.
RowPlan plan_rows(const ir::Network& network);

}  // namespace jetpinn::backend
