#pragma once

// Points at which a solution is shown or compared. Coordinates are physical, as [point][axis].

#include <filesystem>
#include <string>
#include <vector>

#include "io/csv_reader.hpp"
#include "problem/problem.hpp"

namespace jetpinn::solver {

std::vector<std::string> axis_names(const problem::Problem& problem);

/// About 10,000 points of the region, always the same: those of a regular grid that includes the
/// box's edges, with the first axis running fastest. In more than three dimensions, and in a region
/// too thin for a grid, they are scattered.
std::vector<double> covering_points(const problem::Problem& problem);

/// The table's `required` values are the coordinates.
io::CsvTable read_points(const std::filesystem::path& file, const problem::Problem& problem);

}  // namespace jetpinn::solver
