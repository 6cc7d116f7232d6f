#include "problem/tables.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/predicate.hpp>
#include <cmath>
#include <numeric>

#include "jetpinn/error.hpp"
#include "problem/data.hpp"
#include "problem/values.hpp"

namespace jetpinn::problem {
namespace {

using Names = std::vector<std::string>;
using Numbers = std::vector<double>;

io::CsvRequest request_for(const std::string& name, const Names& variables,
                           const Names& other_names) {
  const auto names_like = [&](const std::string& heading) {
    if (heading != name && has(other_names, heading)) return Names{heading};
    Names names = variables;
    std::erase_if(names, [&](const std::string& like) { return !boost::iequals(like, heading); });
    return names;
  };
  return {.required = {name}, .other_names = names_like, .wanted = [&](const std::string& like) {
            return has(variables, like);
          }};
}

Numbers knots_of(const io::CsvColumn& column, const io::CsvTable& csv, const std::string& file) {
  for (std::size_t row = 0; row < csv.lines.size(); ++row) {
    if (!std::isnan(column.values[row])) continue;
    throw InputError(fmt::format("{}:{}: column '{}' needs a number in every row", file,
                                 csv.lines[row], column.name));
  }
  Numbers knots = column.values;
  std::sort(knots.begin(), knots.end());
  knots.erase(std::unique(knots.begin(), knots.end()), knots.end());
  if (knots.size() < 2) {
    throw InputError(
        fmt::format("{}: column '{}' has the one value {}; a table needs at least two, so add rows "
                    "or remove the column",
                    file, column.name, knots.front()));
  }
  return knots;
}

/// With the last variable running fastest, and equal points in file order.
std::vector<std::size_t> rows_in_grid_order(const io::CsvTable& csv) {
  std::vector<std::size_t> rows(csv.lines.size());
  std::iota(rows.begin(), rows.end(), 0);
  std::stable_sort(rows.begin(), rows.end(), [&](std::size_t a, std::size_t b) {
    for (const io::CsvColumn& column : csv.others) {
      if (column.values[a] != column.values[b]) return column.values[a] < column.values[b];
    }
    return false;
  });
  return rows;
}

/// Walks the grid's points in order.
class GridWalk {
 public:
  explicit GridWalk(const std::vector<Numbers>& knots) : knots_(knots), indices_(knots.size()) {
    for (const Numbers& along : knots) point_.push_back(along.front());
  }

  const Numbers& point() const { return point_; }
  bool done() const { return done_; }

  void advance() {
    for (std::size_t k = knots_.size(); k-- > 0;) {
      indices_[k] = (indices_[k] + 1) % knots_[k].size();
      point_[k] = knots_[k][indices_[k]];
      if (indices_[k] != 0) return;
    }
    done_ = true;
  }

 private:
  const std::vector<Numbers>& knots_;
  std::vector<std::size_t> indices_;
  Numbers point_;
  bool done_ = false;
};

Numbers values_on_grid(const Table& table, const io::CsvTable& csv) {
  Numbers values;
  GridWalk grid(table.knots);
  Numbers point;
  Numbers previous;
  std::size_t previous_line = 0;
  for (const std::size_t row : rows_in_grid_order(csv)) {
    point.clear();
    for (const io::CsvColumn& column : csv.others) point.push_back(column.values[row]);
    if (point == previous) {
      throw InputError(fmt::format("{}:{}: the point {} is also on line {}; keep one of the rows",
                                   table.file, csv.lines[row], point_text(table.variables, point),
                                   previous_line));
    }
    if (point != grid.point()) break;
    values.push_back(csv.required[row]);
    grid.advance();
    previous = point;
    previous_line = csv.lines[row];
  }
  if (!grid.done()) {
    throw InputError(fmt::format(
        "{}: the table '{}' has no row for {}; it needs one for each combination of the values in "
        "the columns {}",
        table.file, table.name, point_text(table.variables, grid.point()),
        fmt::join(table.variables, ", ")));
  }
  return values;
}

}  // namespace

Table read_table(const std::string& name, const expr::Text& file, const Names& variables,
                 InputFiles& files, const Names& other_names) {
  io::CsvTable csv = files.read_and_keep(file, request_for(name, variables, other_names));
  Table table{name, files.label(file.content), {}, {}, {}, csv.ignored};
  if (csv.others.empty()) {
    throw InputError(
        fmt::format("{}: the table '{}' needs a column for each axis or field that it depends on, "
                    "but has none of {}",
                    table.file, name, fmt::join(variables, ", ")));
  }
  std::ranges::sort(csv.others, {}, [&](const io::CsvColumn& column) {
    return std::find(variables.begin(), variables.end(), column.name);
  });
  for (const io::CsvColumn& column : csv.others) {
    table.variables.push_back(column.name);
    table.knots.push_back(knots_of(column, csv, table.file));
  }
  table.values = values_on_grid(table, csv);
  return table;
}

void check_coverage(const Table& table, const std::vector<geometry::Axis>& axes) {
  for (std::size_t k = 0; k < table.variables.size(); ++k) {
    const auto axis = std::ranges::find(axes, table.variables[k], &geometry::Axis::name);
    if (axis == axes.end()) continue;
    const Numbers& knots = table.knots[k];
    const bool reaches_low = knots.front() <= axis->low + axis->slack(axis->low);
    if (reaches_low && knots.back() >= axis->high - axis->slack(axis->high)) continue;
    throw InputError(fmt::format(
        "{}: the table '{}' covers {} from {} to {}, but the problem needs it from {} to {}",
        table.file, table.name, axis->name, knots.front(), knots.back(), axis->low, axis->high));
  }
}

}  // namespace jetpinn::problem
