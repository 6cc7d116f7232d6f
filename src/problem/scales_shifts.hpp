#pragma once

#include "problem/scales_system.hpp"

namespace jetpinn::problem {

/// Shifts each field to the mean of the values that are given for it or, failing those, to a
/// constant that satisfies one of its equations.
void place_fields(const System& system, Guess& guess);

/// Moves the shifts towards ambient values and equilibria, as far as those pull the fields.
void relax_fields(const System& system, Guess& guess);

}  // namespace jetpinn::problem
