#pragma once

#include <unordered_map>
#include <vector>

#include "expr/evaluator.hpp"
#include "expr/graph.hpp"
#include "ir/program.hpp"

namespace jetpinn::expr {

struct Output {
  Id id;
  math::Instruction store;  // but for its register
};

/// Outputs that store `ids` as the results 0, 1, ...
std::vector<Output> as_results(const std::vector<Id>& ids);

/// Register code that loads the nodes in `columns` and computes the rest. They hold no Field.
ir::Program compile(const Graph& graph, const std::vector<Output>& outputs,
                    const std::unordered_map<Id, int>& columns);

/// For nodes that are not live.
FixedProgram compile_fixed(const Graph& graph, const std::vector<Id>& results);

}  // namespace jetpinn::expr
