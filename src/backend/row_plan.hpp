#pragma once

#include <vector>

#include "ir/network.hpp"

namespace jetpinn::backend {

struct RowPlan {
  std::vector<math::Step> steps;
  int rows = 0;
};

/// Gives every value rows of its own, and lets adjoints whose lives do not overlap share theirs.
RowPlan plan_rows(const ir::Network& network);

}  // namespace jetpinn::backend
