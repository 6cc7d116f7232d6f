#pragma once

// Balances cannot tell how far a growing or chaotic solution goes. For a few ordinary differential
// equations, a coarse solution costs no more than they do.

#include <optional>
#include <vector>

#include "problem/scales_relation.hpp"

namespace jetpinn::problem {

struct March {
  std::vector<FieldGuess> fields;
  /// By field, how many times a change of its start value grows, relative to the amplitudes.
  std::vector<double> gains;
};

/// Nothing unless this is a small initial value problem along one axis, and its steps succeed.
std::optional<March> march(expr::Graph& graph, const ScaleRequest& request);

}  // namespace jetpinn::problem
