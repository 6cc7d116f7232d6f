#pragma once

// What the form of the equations shows to be left open. Passing does not make a problem well posed.

#include <optional>
#include <string>
#include <vector>

#include "problem/statement.hpp"

namespace jetpinn::problem {

/// What keeps the solution from being unique, as a clause.
std::optional<std::string> missing_condition(const Statement& statement);

/// Whether a time derivative has a factor that varies in time. Where such a factor vanishes it does
/// the work of a condition, as in u = 1 + t*w.
bool may_build_in_a_start(const Statement& statement);

/// The fields that appear only differentiated, so that any constant may be added to them.
std::vector<std::string> floating_fields(const Statement& statement);

}  // namespace jetpinn::problem
