#pragma once

// The first step of lowering: fields and unknowns become the outputs of evaluations.

#include <vector>

#include "expr/frame.hpp"
#include "expr/graph.hpp"

namespace jetpinn::expr {

/// One network at one site.
struct Reading {
  int network = 0;
  std::vector<Id> inputs;            // scaled
  std::vector<double> half_lengths;  // by input
};

struct Binding {
  /// Their only live leaves are Output nodes, whose partials are along the network's inputs and,
  /// for a log axis, by the logarithm.
  std::vector<Id> results;
  std::vector<Reading> readings;  // by evaluation; at least one
};

/// Throws LimitError.
Binding bind_to_networks(Graph& graph, const std::vector<Id>& results, const Frame& frame);

}  // namespace jetpinn::expr
