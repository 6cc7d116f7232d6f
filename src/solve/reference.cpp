#include "solve/reference.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <span>
#include <utility>

#include "solve/point_sets.hpp"
#include "solve/shared_evaluator.hpp"

namespace jetpinn::solver {
namespace {

/// The points for which `keep(index)` holds.
template <class Keep>
std::vector<double> selected(std::span<const double> coordinates, std::size_t axes, Keep keep) {
  std::vector<double> result;
  for (std::size_t k = 0; k < coordinates.size(); ++k) {
    if (keep(k / axes)) result.push_back(coordinates[k]);
  }
  return result;
}

std::size_t observations(const problem::Observed& observed) {
  return std::ranges::count_if(observed.values, [](double value) { return !std::isnan(value); });
}

std::vector<double> points_that_count(const problem::Problem& problem) {
  const problem::Reference& reference = *problem.reference();
  const std::vector<double> points = covering_points(problem);
  if (points.empty()) {
    throw InputError(reference.origin +
                     ": the region is too thin a part of its box to compare an "
                     "expression in; give the reference as a file");
  }
  const std::vector<double> tests = problem.evaluate(reference.where.value_or("1"), points);
  std::vector<double> kept = selected(points, problem.axes().size(),
                                      [&](std::size_t k) { return std::abs(tests[k]) > 0; });
  if (kept.empty()) {
    throw InputError(fmt::format("{}: `where` leaves out all {} points of the reference",
                                 reference.origin, tests.size()));
  }
  return kept;
}

ReferenceValues from_expressions(const problem::Problem& problem) {
  const std::size_t axes = problem.axes().size();
  ReferenceValues result;
  result.coordinates = points_that_count(problem);
  for (const problem::Reference::Entry& entry : problem.reference()->expressions) {
    std::vector<double> values = problem.evaluate(entry.expression, result.coordinates);
    for (std::size_t k = 0; k < values.size(); ++k) {
      if (std::isfinite(values[k])) continue;
      throw InputError(fmt::format(
          "{}: the reference for {} is not finite at {}; leave such points out with `where`",
          problem.reference()->origin, entry.quantity,
          problem::point_text(axis_names(problem),
                              std::span(result.coordinates).subspan(k * axes, axes))));
    }
    result.quantities.push_back({entry.quantity, std::move(values), {}});
  }
  return result;
}

/// `values` are those at the points where the reference has one.
ReferenceError compare(const problem::Observed& reference, const std::vector<double>& values) {
  // Squares of doubles neither overflow nor vanish in long double.
  long double difference = 0;
  long double size = 0;
  auto value = values.begin();
  for (const long double expected : reference.values) {
    if (std::isnan(expected)) continue;
    const long double miss = *value++ - expected;
    difference += miss * miss;
    size += expected * expected;
  }
  ReferenceError error;
  error.quantity = reference.quantity;
  error.points = values.size();
  error.rms = static_cast<double>(std::sqrt(difference / error.points));
  if (size > 0) error.relative_l2 = static_cast<double>(std::sqrt(difference / size));
  return error;
}

}  // namespace

ReferenceValues reference_values(const problem::Problem& problem) {
  const std::optional<problem::Reference>& reference = problem.reference();
  if (!reference) return {};
  ReferenceValues result = reference->file ? reference->rows : from_expressions(problem);
  // A quantity that cannot be compiled is better found now than after training.
  for (const problem::Observed& observed : result.quantities) {
    problem.quantities({observed.quantity});
  }
  return result;
}

std::string describe(const ReferenceValues& reference) {
  std::vector<std::string> parts;
  for (const problem::Observed& observed : reference.quantities) {
    parts.push_back(fmt::format("{} at {} points", observed.quantity, observations(observed)));
  }
  return parts.empty() ? "" : fmt::format("errors     of {}\n", fmt::join(parts, ", "));
}

std::vector<ReferenceError> reference_errors(const TrainedModel& model,
                                             const ReferenceValues& reference, int threads) {
  std::vector<ReferenceError> errors;
  for (const problem::Observed& observed : reference.quantities) {
    const std::vector<double> points =
        selected(reference.coordinates, model.problem.axes().size(),
                 [&](std::size_t k) { return !std::isnan(observed.values[k]); });
    const SharedEvaluator evaluator(model, {observed.quantity});
    Gaps gaps;
    errors.push_back(compare(observed, evaluator.values(points, threads, &gaps)));
    errors.back().unsolved = gaps.unsolved;
  }
  return errors;
}

}  // namespace jetpinn::solver
