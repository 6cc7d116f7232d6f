#include "solve/point_sets.hpp"

#include <algorithm>
#include <cmath>
#include <random>

#include "problem/data.hpp"

namespace jetpinn::solver {
namespace {

constexpr std::size_t kCoveringPoints = 10000;
constexpr std::size_t kMostGridAxes = 3;
constexpr std::size_t kMostTries = 100 * kCoveringPoints;

/// The region's share of a grid of about `wanted` points over the box.
std::vector<double> grid_points(const problem::Problem& problem, std::size_t wanted) {
  const std::vector<problem::Axis>& axes = problem.axes();
  const double dimensions = static_cast<double>(axes.size());
  const double side = std::round(std::pow(wanted, 1 / dimensions));
  const auto count = static_cast<std::size_t>(std::pow(side, dimensions));
  std::vector<double> coordinates;
  std::vector<double> point(axes.size());
  for (std::size_t index = 0; index < count; ++index) {
    auto rest = static_cast<double>(index);
    for (std::size_t axis = 0; axis < axes.size(); ++axis) {
      point[axis] = axes[axis].physical(2 * std::fmod(rest, side) / (side - 1) - 1);
      rest = std::floor(rest / side);
    }
    if (problem.contains(point)) coordinates.insert(coordinates.end(), point.begin(), point.end());
  }
  return coordinates;
}

std::vector<double> scattered_points(const problem::Problem& problem) {
  const std::vector<problem::Axis>& axes = problem.axes();
  std::mt19937_64 bits;
  std::uniform_real_distribution<double> scaled(-1, 1);
  std::vector<double> coordinates;
  std::vector<double> point(axes.size());
  for (std::size_t tries = 0;
       tries < kMostTries && coordinates.size() < kCoveringPoints * axes.size(); ++tries) {
    for (std::size_t axis = 0; axis < axes.size(); ++axis) {
      point[axis] = axes[axis].physical(scaled(bits));
    }
    if (problem.contains(point)) coordinates.insert(coordinates.end(), point.begin(), point.end());
  }
  return coordinates;
}

}  // namespace

std::vector<std::string> axis_names(const problem::Problem& problem) {
  std::vector<std::string> names;
  for (const problem::Axis& axis : problem.axes()) names.push_back(axis.name);
  return names;
}

std::vector<double> covering_points(const problem::Problem& problem) {
  const std::size_t axes = problem.axes().size();
  if (axes > kMostGridAxes) return scattered_points(problem);
  std::vector<double> coarse = grid_points(problem, kCoveringPoints);
  const std::size_t inside = coarse.size() / axes;
  if (inside >= kCoveringPoints / 2) return coarse;
  if (inside < kCoveringPoints / 20) return scattered_points(problem);
  return grid_points(problem, kCoveringPoints * kCoveringPoints / inside);
}

io::CsvTable read_points(const std::filesystem::path& file, const problem::Problem& problem) {
  const auto is_observable = [&](const std::string& name) { return problem.is_observable(name); };
  const auto names_like = [&](const std::string& heading) {
    return problem::observables_like(heading, problem.fields(), is_observable);
  };
  return io::read_csv(file, {.required = axis_names(problem), .other_names = names_like});
}

}  // namespace jetpinn::solver
