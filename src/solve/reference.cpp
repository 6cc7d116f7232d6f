#include "solve/reference.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <span>
#include <utility>

#include "solve/point_sets.hpp"

namespace jetpinn::solver {
namespace {

std::span<const double> point_at(const problem::Problem& problem,
                                 std::span<const double> coordinates, std::size_t index) {
  return coordinates.subspan(index * problem.axes().size(), problem.axes().size());
}

std::string describe_point(const problem::Problem& problem, std::span<const double> point) {
  std::vector<std::string> parts;
  for (std::size_t axis = 0; axis < point.size(); ++axis) {
    parts.push_back(fmt::format("{} = {}", problem.axes()[axis].name, point[axis]));
  }
  return fmt::to_string(fmt::join(parts, ", "));
}

/// Which points pass the reference's `where`.
std::vector<bool> selection(const problem::Problem& problem, std::span<const double> coordinates) {
  const problem::Reference& reference = *problem.reference();
  const std::vector<double> tests = problem.evaluate(reference.where.value_or("1"), coordinates);
  std::vector<bool> kept(tests.size());
  std::transform(tests.begin(), tests.end(), kept.begin(),
                 [](double test) { return std::abs(test) > 0; });
  if (std::find(kept.begin(), kept.end(), true) == kept.end()) {
    throw InputError(fmt::format("{}: `where` leaves out all {} points of the reference",
                                 reference.origin, kept.size()));
  }
  return kept;
}

/// `values` has equally many entries for each point.
template <class T>
std::vector<T> selected(const std::vector<T>& values, const std::vector<bool>& kept) {
  const std::size_t width = values.size() / kept.size();
  std::vector<T> result;
  for (std::size_t k = 0; k < values.size(); ++k) {
    if (kept[k / width]) result.push_back(values[k]);
  }
  return result;
}

std::size_t observations(const io::CsvColumn& column) {
  return std::count_if(column.values.begin(), column.values.end(),
                       [](double value) { return !std::isnan(value); });
}

ReferenceValues from_expressions(const problem::Problem& problem) {
  const std::vector<double> points = covering_points(problem);
  ReferenceValues result;
  result.coordinates = selected(points, selection(problem, points));
  for (const problem::Reference::Entry& entry : problem.reference()->expressions) {
    std::vector<double> values = problem.evaluate(entry.expression, result.coordinates);
    for (std::size_t k = 0; k < values.size(); ++k) {
      if (std::isfinite(values[k])) continue;
      throw InputError(fmt::format(
          "{}: the reference for {} is not finite at {}; leave such points out with `where`",
          problem.reference()->origin, entry.quantity,
          describe_point(problem, point_at(problem, result.coordinates, k))));
    }
    result.quantities.push_back({entry.quantity, std::move(values)});
  }
  return result;
}

ReferenceValues from_file(const problem::Problem& problem, const std::filesystem::path& file) {
  if (std::error_code error; !std::filesystem::exists(file, error) && !error) {
    throw InputError(fmt::format("{}: the reference file {} does not exist",
                                 problem.reference()->origin, file.string()));
  }
  io::CsvTable table = read_points(file, problem, Columns::AxesAndObservables);
  const std::vector<bool> kept = selection(problem, table.required);
  for (std::size_t row = 0; row < kept.size(); ++row) {
    const std::span<const double> point = point_at(problem, table.required, row);
    if (!kept[row] || problem.contains(point)) continue;
    throw InputError(
        fmt::format("{}:{}: the point {} is outside the domain; leave such rows out with `where` "
                    "in [reference]",
                    file.string(), table.lines[row], describe_point(problem, point)));
  }

  ReferenceValues result;
  result.coordinates = selected(table.required, kept);
  for (io::CsvColumn& column : table.others) {
    column.values = selected(column.values, kept);
    if (observations(column) == 0) {
      table.ignored.push_back(column.name);
    } else {
      result.quantities.push_back(std::move(column));
    }
  }
  result.note = ignored_columns_note(file, table);
  if (result.quantities.empty()) {
    throw InputError(fmt::format(
        "{}: there is nothing to compare; the file needs values in a column named after a field "
        "({}), a derivative or a definition{}",
        file.string(), fmt::join(problem.fields(), ", "), result.note ? "\n" + *result.note : ""));
  }
  return result;
}

ReferenceError compare(const io::CsvColumn& reference, const std::vector<double>& values) {
  // Squares of doubles neither overflow nor vanish in long double.
  long double difference = 0;
  long double size = 0;
  for (std::size_t k = 0; k < values.size(); ++k) {
    const long double expected = reference.values[k];
    if (std::isnan(expected)) continue;
    difference += (values[k] - expected) * (values[k] - expected);
    size += expected * expected;
  }
  ReferenceError error;
  error.quantity = reference.name;
  error.points = observations(reference);
  error.rms = static_cast<double>(std::sqrt(difference / error.points));
  if (size > 0) error.relative_l2 = static_cast<double>(std::sqrt(difference / size));
  return error;
}

}  // namespace

ReferenceValues reference_values(const problem::Problem& problem) {
  if (!problem.reference()) return {};
  const auto& file = problem.reference()->file;
  ReferenceValues result = file ? from_file(problem, *file) : from_expressions(problem);
  // A quantity that cannot be compiled is better found now than after training.
  for (const io::CsvColumn& column : result.quantities) problem.quantities({column.name});
  return result;
}

std::string describe(const ReferenceValues& reference) {
  std::vector<std::string> parts;
  for (const io::CsvColumn& column : reference.quantities) {
    parts.push_back(fmt::format("{} at {} points", column.name, observations(column)));
  }
  return parts.empty() ? "" : fmt::format("errors     of {}\n", fmt::join(parts, ", "));
}

std::vector<ReferenceError> reference_errors(const TrainedModel& model,
                                             const ReferenceValues& reference, int threads) {
  std::vector<ReferenceError> errors;
  for (const io::CsvColumn& column : reference.quantities) {
    Evaluator evaluate(model, {column.name}, threads);
    errors.push_back(compare(column, evaluate(reference.coordinates)));
  }
  return errors;
}

}  // namespace jetpinn::solver
