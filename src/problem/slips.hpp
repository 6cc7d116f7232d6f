#pragma once

#include "expr/scope.hpp"
#include "problem/setting.hpp"

namespace jetpinn::problem {

/// Refuses names that are valid, but with which a problem other than the intended one is solved.
void refuse_slips(const Setting& root, const expr::Scope& scope);

}  // namespace jetpinn::problem
