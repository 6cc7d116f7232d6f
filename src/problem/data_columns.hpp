#pragma once

// Which columns of a data file give what.

#include <optional>
#include <string>
#include <vector>

#include "problem/data.hpp"
#include "problem/data_formula.hpp"

namespace jetpinn::problem {

struct QuantityColumn {
  std::string name;
  RowFormula value;
  std::optional<RowFormula> sigma = {};
};

/// A data file, read and matched with the problem's names.
struct MatchedFile {
  std::string file;  // as messages name it
  Sheet sheet;       // with its coordinates
  std::vector<std::size_t> lines;
  std::optional<RowFormula> where;
  std::vector<QuantityColumn> quantities;  // by name, whatever the order of the columns
  std::vector<std::string> ignored;        // headings
};

/// Reads the keys `file`, `where`, `columns` and `sigma`, and the file.
MatchedFile match_columns(const Setting& table, const DataContext& context);

}  // namespace jetpinn::problem
