#pragma once

#include "problem/scales_system.hpp"

namespace jetpinn::problem {

/// How many times the field's amplitude grows in time, if its own equation amplifies small
/// disturbances: exponentially, until the nonlinear terms take over. Otherwise 1.
double growth_of(const System& system, int field, const Guess& guess);

}  // namespace jetpinn::problem
