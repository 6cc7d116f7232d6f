#pragma once

#include <vector>

namespace jetpinn::ir {

/// The derivatives dᵏ/dsᵏ of f(x + s·vector) for k = 1..order, in the network's scaled inputs x.
struct Direction {
  std::vector<double> vector;
  int order = 1;
};

/// The components that an evaluation carries: the value, then each direction's derivatives, and
/// last the sum Σᵢ sum_weights[i] Dᵢ² + D_drift, if there is one. See kernels/math/jet.hpp.
struct JetLayout {
  std::vector<Direction> directions;  // in rising order
  std::vector<double> sum_weights;    // empty, or one for each first-order direction
  std::vector<double> sum_drift;      // with a sum, one for each input

  bool has_sum() const { return !sum_weights.empty(); }

  int components() const {
    int count = has_sum() ? 2 : 1;
    for (const Direction& direction : directions) count += direction.order;
    return count;
  }
};

}  // namespace jetpinn::ir
