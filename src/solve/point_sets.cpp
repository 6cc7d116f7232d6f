#include "solve/point_sets.hpp"

#include <fmt/format.h>

#include <boost/algorithm/string/case_conv.hpp>
#include <boost/algorithm/string/predicate.hpp>
#include <cmath>
#include <random>
#include <set>

namespace jetpinn::solver {
namespace {

constexpr std::size_t kCoveringPoints = 10000;
constexpr std::size_t kMostGridAxes = 3;

std::vector<double> grid_points(const std::vector<problem::Axis>& axes) {
  const double dimensions = static_cast<double>(axes.size());
  const double side = std::round(std::pow(kCoveringPoints, 1 / dimensions));
  const auto count = static_cast<std::size_t>(std::pow(side, dimensions));
  std::vector<double> coordinates;
  for (std::size_t point = 0; point < count; ++point) {
    auto rest = static_cast<double>(point);
    for (const problem::Axis& axis : axes) {
      coordinates.push_back(axis.physical(2 * std::fmod(rest, side) / (side - 1) - 1));
      rest = std::floor(rest / side);
    }
  }
  return coordinates;
}

std::vector<double> scattered_points(const std::vector<problem::Axis>& axes) {
  std::mt19937_64 bits;
  std::uniform_real_distribution<double> scaled(-1, 1);
  std::vector<double> coordinates;
  for (std::size_t point = 0; point < kCoveringPoints; ++point) {
    for (const problem::Axis& axis : axes) coordinates.push_back(axis.physical(scaled(bits)));
  }
  return coordinates;
}

/// The observable names that differ from a heading in letter case at most.
std::vector<std::string> observables_like(const std::string& heading,
                                          const problem::Problem& problem) {
  std::set<std::string> names = {heading, boost::to_lower_copy(heading),
                                 boost::to_upper_copy(heading)};
  for (const std::string& field : problem.fields()) {
    if (!boost::istarts_with(heading, field)) continue;
    names.insert(field + boost::to_lower_copy(heading.substr(field.size())));
  }
  std::erase_if(names, [&](const std::string& name) { return !problem.is_observable(name); });
  return {names.begin(), names.end()};
}

}  // namespace

std::vector<std::string> axis_names(const problem::Problem& problem) {
  std::vector<std::string> names;
  for (const problem::Axis& axis : problem.axes()) names.push_back(axis.name);
  return names;
}

std::vector<double> covering_points(const problem::Problem& problem) {
  const std::vector<problem::Axis>& axes = problem.axes();
  return axes.size() <= kMostGridAxes ? grid_points(axes) : scattered_points(axes);
}

io::CsvTable read_points(const std::filesystem::path& file, const problem::Problem& problem,
                         Columns columns) {
  return io::read_csv(
      file, {.required = axis_names(problem),
             .other_names = [&](const std::string& h) { return observables_like(h, problem); },
             .wanted = [&](const std::string&) { return columns == Columns::AxesAndObservables; }});
}

std::optional<std::string> ignored_columns_note(const std::filesystem::path& file,
                                                const io::CsvTable& table) {
  if (table.ignored.empty()) return std::nullopt;
  return fmt::format("{}: ignored columns: '{}'", file.string(), fmt::join(table.ignored, "', '"));
}

}  // namespace jetpinn::solver
