#include "problem/data.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "geometry/unit_points.hpp"
#include "jetpinn/error.hpp"
#include "problem/data_columns.hpp"
#include "problem/options.hpp"
#include "problem/values.hpp"

namespace jetpinn::problem {
namespace {

using Rows = std::vector<std::size_t>;

constexpr double kGap = std::numeric_limits<double>::quiet_NaN();
constexpr std::uint64_t kSubsetStream = std::uint64_t{0xDA7A} << 48;  // no term's points use it

[[noreturn]] void refuse_row(const MatchedFile& file, std::size_t row, const std::string& cause) {
  throw InputError(fmt::format("{}:{}: {}", file.file, file.lines[row], cause));
}

Rows rows_passing(const MatchedFile& file, const Setting& table) {
  const std::vector<double> tests =
      file.where ? file.where->values(file.sheet) : std::vector<double>(file.sheet.rows, 1);
  Rows rows;
  for (std::size_t row = 0; row < tests.size(); ++row) {
    if (std::abs(tests[row]) > 0) rows.push_back(row);
  }
  if (rows.empty()) {
    required(table, "where")
        .fail(fmt::format("leaves out all {} rows of {}", tests.size(), file.file));
  }
  return rows;
}

/// Over all rows of the file, of which only `rows` are checked.
Observed observe(const MatchedFile& file, const QuantityColumn& column, const Rows& rows) {
  Observed observed{column.name, column.value.values(file.sheet), {}};
  if (column.sigma) observed.sigmas = column.sigma->values(file.sheet);
  const std::vector<bool> gaps = column.value.gaps(file.sheet);
  for (const std::size_t row : rows) {
    if (gaps[row]) {
      observed.values[row] = kGap;
      if (column.sigma) observed.sigmas[row] = 1;
    } else if (!std::isfinite(observed.values[row])) {
      refuse_row(file, row,
                 fmt::format("`columns` gives {} the value {} in this row", column.name,
                             observed.values[row]));
    } else if (column.sigma && !(std::isfinite(observed.sigmas[row]) && observed.sigmas[row] > 0)) {
      refuse_row(file, row,
                 fmt::format("{} is observed in this row, so its sigma must be a number above 0",
                             column.name));
    }
  }
  return observed;
}

void drop_rows_without_values(Rows& rows, const std::vector<Observed>& quantities) {
  std::erase_if(rows, [&](std::size_t row) {
    return std::ranges::all_of(
        quantities, [row](const Observed& quantity) { return std::isnan(quantity.values[row]); });
  });
}

void copy_point(const Sheet& sheet, std::size_t row, std::span<double> point) {
  for (std::size_t axis = 0; axis < point.size(); ++axis) {
    point[axis] = sheet.coordinates[axis * sheet.rows + row];
  }
}

void refuse_rows_outside(const MatchedFile& file, const Rows& rows, const DataContext& context) {
  std::vector<double> point(context.scope.axes().size());
  for (const std::size_t row : rows) {
    copy_point(file.sheet, row, point);
    if (context.contains(point)) continue;
    refuse_row(file, row,
               fmt::format("the point {} is outside the region; leave such rows out with `where`",
                           point_text(context.scope.axes(), point)));
  }
}

/// Every subset of that size is equally likely.
Rows random_subset(const Rows& rows, std::size_t count, geometry::Random random) {
  Rows chosen;
  for (std::size_t k = 0; k < rows.size(); ++k) {
    if (random.bits() % (rows.size() - k) < count - chosen.size()) chosen.push_back(rows[k]);
  }
  return chosen;
}

template <class T>
std::vector<T> at_rows(const std::vector<T>& values, const Rows& rows) {
  std::vector<T> selected;
  if (values.empty()) return selected;
  selected.reserve(rows.size());
  for (const std::size_t row : rows) selected.push_back(values[row]);
  return selected;
}

Observations gather(const MatchedFile& file, const std::vector<Observed>& quantities,
                    const Rows& rows) {
  const std::size_t axes = file.sheet.coordinates.size() / file.sheet.rows;
  Observations result{
      std::vector<double>(rows.size() * axes), {}, at_rows(file.lines, rows), file.file, {}};
  for (std::size_t k = 0; k < rows.size(); ++k) {
    copy_point(file.sheet, rows[k], std::span(result.coordinates).subspan(k * axes, axes));
  }
  Words ignored = file.ignored;
  for (const Observed& all : quantities) {
    Observed some{all.quantity, at_rows(all.values, rows), at_rows(all.sigmas, rows)};
    if (std::ranges::all_of(some.values, [](double value) { return std::isnan(value); })) {
      ignored.push_back(some.quantity);
    } else {
      result.quantities.push_back(std::move(some));
    }
  }
  result.note = io::ignored_columns_note(file.file, ignored);
  return result;
}

/// `stream` keeps the subsets of several entries independent.
Observations read_rows(const Setting& table, const DataContext& context, std::size_t stream) {
  const Setting* points = table.find("points");
  const auto wanted = static_cast<std::size_t>(
      points != nullptr ? as_integer(*points, context.scope, 1, kMaxPoints) : kMaxPoints);
  const MatchedFile file = match_columns(table, context);
  Rows rows = rows_passing(file, table);
  std::vector<Observed> quantities;
  quantities.reserve(file.quantities.size());
  for (const QuantityColumn& column : file.quantities) {
    quantities.push_back(observe(file, column, rows));
  }
  drop_rows_without_values(rows, quantities);
  if (rows.empty()) {
    const std::optional<std::string> note = io::ignored_columns_note(file.file, file.ignored);
    throw InputError(fmt::format(
        "{}: there is nothing to compare with; the file needs values in a column named after a "
        "field, a derivative, or a definition that depends on a field{}",
        file.file, note ? '\n' + *note : ""));
  }
  refuse_rows_outside(file, rows, context);
  if (rows.size() > wanted) {
    if (points == nullptr) {
      table.fail(fmt::format("has more than {} rows; take some of them with `points`", wanted));
    }
    rows = random_subset(rows, wanted, {context.seed, kSubsetStream + stream, 0});
  }
  return gather(file, quantities, rows);
}

}  // namespace

std::string read_term_name(const Setting& entry, const std::string& unnamed) {
  const Setting* setting = entry.find("name");
  if (setting == nullptr) return unnamed;
  std::string name = as_text(*setting).content;
  const auto is_control = [](unsigned char c) { return c < ' ' || c == 0x7F; };
  if (name.empty() || std::any_of(name.begin(), name.end(), is_control)) {
    setting->fail("must be one line of text, and not empty");
  }
  return name;
}

double read_weight(const Setting& entry, expr::Scope& scope) {
  const Setting* setting = entry.find("weight");
  if (setting == nullptr) return 1;
  const double weight = as_number(*setting, scope);
  if (weight < 0) setting->fail("cannot be negative");
  return weight;
}

std::string point_text(const Words& names, std::span<const double> point) {
  Words parts;
  for (std::size_t k = 0; k < point.size(); ++k) {
    parts.push_back(fmt::format("{} = {}", names[k], point[k]));
  }
  return fmt::to_string(fmt::join(parts, ", "));
}

Observations read_observations(const Setting& table, const DataContext& context) {
  return read_rows(table, context, 0);
}

DataEntry read_data(const Setting& entry, std::size_t index, const DataContext& context) {
  expect_keys(entry, {"file", "name", "weight", "where", "points", "columns", "sigma"});
  return {read_term_name(entry, fmt::format("data.{}", index)), read_weight(entry, context.scope),
          read_rows(entry, context, index)};
}

}  // namespace jetpinn::problem
