#pragma once

// What the Jacobian says about a trained solution.

#include <optional>
#include <vector>

#include "solve/training/descent.hpp"
#include "solve/training/journal.hpp"

namespace jetpinn::solver {

/// The largest relative change of a field that one unit of scaled RMS residual can hide, found by
/// inverse iteration and measured on other points. So the error is at most about this times the
/// residual. Nothing if the Jacobian is not finite.
std::optional<double> amplification(const Window& window, const DescentState& state,
                                    const Journal& journal);

/// By unknown, from the noise in the data: their `sigma`, or else the scatter of their residuals.
/// Empty without data, with too few, or if they leave an unknown open.
std::vector<double> standard_errors(const Window& window, const DescentState& state,
                                    const Journal& journal);

}  // namespace jetpinn::solver
