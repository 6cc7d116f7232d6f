#pragma once

#include <optional>
#include <string>
#include <vector>

#include "io/csv_reader.hpp"
#include "jetpinn/summary.hpp"
#include "solve/trained_model.hpp"

namespace jetpinn::solver {

/// A problem's `[reference]` as numbers. Without one, it has no quantities.
struct ReferenceValues {
  std::vector<double> coordinates;        // [point][axis], all in the domain
  std::vector<io::CsvColumn> quantities;  // NaN where a quantity is not observed
  std::optional<std::string> note;        // for the log
};

/// Reads or computes it. Throws InputError.
ReferenceValues reference_values(const problem::Problem& problem);

/// A line with its line end, or nothing if there are no quantities.
std::string describe(const ReferenceValues& reference);

std::vector<ReferenceError> reference_errors(const TrainedModel& model,
                                             const ReferenceValues& reference, int threads);

}  // namespace jetpinn::solver
