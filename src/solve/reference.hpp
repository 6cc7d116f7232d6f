#pragma once

#include <string>
#include <vector>

#include "jetpinn/summary.hpp"
#include "problem/data.hpp"
#include "solve/trained_model.hpp"

namespace jetpinn::solver {

/// A problem's `[reference]` as numbers. Without one, it has no quantities.
using ReferenceValues = problem::Observations;

/// A file's rows, or the expressions at the covering points. Throws InputError.
ReferenceValues reference_values(const problem::Problem& problem);

/// A line with its line end, or nothing if there are no quantities.
std::string describe(const ReferenceValues& reference);

std::vector<ReferenceError> reference_errors(const TrainedModel& model,
                                             const ReferenceValues& reference, int threads);

}  // namespace jetpinn::solver
