#pragma once

// The text of the result files, other than the model.

#include <iosfwd>
#include <span>
#include <string>
#include <vector>

#include "solve/api_data.hpp"

namespace jetpinn::solver {

std::string summary_json(const Summary& summary, const std::vector<ReferenceError>& errors);
std::string history_csv(const RunRecord& run);
std::string histograms_csv(const RunRecord& run);

/// The magnitude at which a bin of a GradientHistogram begins.
double bin_edge(int bin);

/// A row for each point: its coordinates and the quantities. Throws RunError if the stream fails.
Gaps write_values_csv(const SolutionData& solution, const std::vector<std::string>& quantities,
                      std::span<const double> coordinates, std::ostream& out);

}  // namespace jetpinn::solver
