#pragma once

#include <string>
#include <vector>

#include "problem/terms.hpp"

namespace jetpinn::problem {

/// The other arguments are the parts of `problem`.
std::string describe(const Statement& statement, const Scales& scales,
                     const std::vector<Term>& terms, const Problem& problem);

}  // namespace jetpinn::problem
