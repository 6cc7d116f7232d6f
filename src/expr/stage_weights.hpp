#pragma once

// The polynomial through the stages is Σₛ ℓₛ(t) uₛ, in the first barycentric form
//
//   ℓₛ(t) = wₛ Πₘ (t - tₘ)   over m ≠ s.
//
// The products from either end are shared, so all ℓₛ cost a few operations each. Nothing is divided
// by t - tₛ, so values and derivatives are as accurate at and near the stages as between them.

#include <vector>

#include "expr/derivative.hpp"
#include "expr/graph.hpp"

namespace jetpinn::expr {

class StageWeights {
 public:
  /// There are two times or more.
  StageWeights(Graph& graph, int time_axis, const std::vector<double>& times);

  /// Each ℓₛ's derivative of that order, at the site's time.
  std::vector<Id> at(Graph& graph, const Site& site, int order);

 private:
  int time_axis_;
  Differentiator differentiator_;
  std::vector<std::vector<Id>> by_order_;
};

}  // namespace jetpinn::expr
