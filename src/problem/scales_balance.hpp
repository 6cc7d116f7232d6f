#pragma once

#include <optional>
#include <vector>

#include "problem/scales_system.hpp"

namespace jetpinn::problem {

/// Gives each field the amplitude at which its terms balance what drives it, and its wavenumbers.
/// `forcings` are by relation, and `overrides` by field.
void balance_fields(const System& system, const std::vector<Forcing>& forcings,
                    const std::vector<std::optional<double>>& overrides, Guess& guess);

}  // namespace jetpinn::problem
