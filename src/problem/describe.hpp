#pragma once

#include <string>
#include <vector>

#include "expr/partial.hpp"
#include "ir/model.hpp"
#include "problem/statement.hpp"

namespace jetpinn::problem {

/// `partials` are those that each term uses.
std::string describe(const Statement& statement, const ir::Model& model,
                     const std::vector<std::vector<expr::Partial>>& partials);

}  // namespace jetpinn::problem
