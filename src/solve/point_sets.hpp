#pragma once

// Points at which a solution is shown or compared. Coordinates are physical, as [point][axis].

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "io/csv_reader.hpp"
#include "problem/problem.hpp"

namespace jetpinn::solver {

std::vector<std::string> axis_names(const problem::Problem& problem);

/// About 10,000 points, always the same: a regular grid that includes the edges, with the first
/// axis running fastest, or scattered points in more than three dimensions.
std::vector<double> covering_points(const problem::Problem& problem);

enum class Columns { Axes, AxesAndObservables };

/// The table's `required` values are the coordinates.
io::CsvTable read_points(const std::filesystem::path& file, const problem::Problem& problem,
                         Columns columns);

/// A line for the log, if any column was ignored.
std::optional<std::string> ignored_columns_note(const std::filesystem::path& file,
                                                const io::CsvTable& table);

}  // namespace jetpinn::solver
