#pragma once

#include <vector>

#include "expr/graph.hpp"
#include "ir/model.hpp"

namespace jetpinn::expr {

struct LoweredTerm {
  /// Its one evaluation gives field i as output i of network 0. Its columns are the scaled
  /// coordinates, and then the results of `hoisted`.
  ir::Term term;
  ir::Program hoisted;            // of the physical coordinates
  std::vector<Partial> partials;  // that the results use, of any field
};

enum class Purpose { Training, Evaluation };

/// `half_lengths` gives, for each axis, the physical length of one scaled unit.
LoweredTerm lower(Graph& graph, const std::vector<Id>& results,
                  const std::vector<double>& half_lengths, Purpose purpose);

}  // namespace jetpinn::expr
