#pragma once

// Coefficients from CSV files. Bad input throws InputError.

#include <string>
#include <vector>

#include "expr/text.hpp"
#include "geometry/axis.hpp"
#include "problem/input_files.hpp"

namespace jetpinn::problem {

/// A value at every point of a rectilinear grid.
struct Table {
  std::string name;
  std::string file;                        // as messages name it
  std::vector<std::string> variables;      // axes and fields, at least one, in the order given
  std::vector<std::vector<double>> knots;  // by variable; at least two, strictly rising
  std::vector<double> values;              // the last variable runs fastest
  std::vector<std::string> ignored;        // headings, for the log
};

/// `variables` are the names of all axes and fields. The table depends on those that it has a
/// column for. It needs no Scope, so it can be read before definitions use it. A heading that
/// spells one of `other_names` is ignored, even if it is a variable's name in another letter case.
Table read_table(const std::string& name, const expr::Text& file,
                 const std::vector<std::string>& variables, InputFiles& files,
                 const std::vector<std::string>& other_names = {});

/// Refuses a table that does not span each axis that it depends on.
void check_coverage(const Table& table, const std::vector<geometry::Axis>& axes);

}  // namespace jetpinn::problem
