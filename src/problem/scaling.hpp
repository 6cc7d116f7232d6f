#pragma once

#include "problem/scales.hpp"
#include "problem/statement.hpp"

namespace jetpinn::problem {

/// What [scales] gives, and the rest as `run.scaling` says. The equations' are by requirement.
Scales choose_scales(const Setting& root, Statement& statement);

}  // namespace jetpinn::problem
