#pragma once

// Linear systems whose entries are expressions. Both functions may throw expr::LimitError.

#include <optional>
#include <vector>

#include "expr/graph.hpp"

namespace jetpinn::problem {

/// One of n equations in n time derivatives: their coefficients, and then the rest of its residual.
struct Row {
  int equation = 0;
  std::vector<expr::Id> entries;
};

/// An equation that adds nothing to the others, if there is one.
std::optional<int> dependent_equation(const expr::Graph& graph, std::vector<Row> rows);

/// The solution of independent rows, which are left in the order of their pivots.
std::vector<expr::Id> solve_rows(expr::Graph& graph, std::vector<Row>& rows);

}  // namespace jetpinn::problem
