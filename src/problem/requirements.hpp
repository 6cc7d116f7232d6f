#pragma once

#include "problem/statement.hpp"

namespace jetpinn::problem {

/// Adds the top-level equations, the conditions and the data to a statement that has all else.
void read_requirements(Statement& statement, const Setting& root, InputFiles& files);

}  // namespace jetpinn::problem
