#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "expr/evaluator.hpp"
#include "expr/scope.hpp"
#include "problem/setting.hpp"

namespace jetpinn::problem {

/// A data file's cells.
struct Sheet {
  std::size_t rows = 0;
  std::map<std::string, std::vector<double>> columns;  // by heading; NaN in the gaps
  std::vector<double> coordinates;                     // [axis][row], once they are computed
};

/// A value for each row of a data file: a column, or an expression in which `col('heading')` stands
/// for a cell.
class RowFormula {
 public:
  explicit RowFormula(std::string heading) : headings_{std::move(heading)} {}

  /// From `columns` or `sigma`. Text that is not constant and has no `col` is a heading.
  static RowFormula number(const Setting& setting, const expr::Scope& scope);
  /// From `where`, which may also use the coordinates.
  static RowFormula test(const Setting& setting, const expr::Scope& scope);

  /// The columns that it reads.
  const std::vector<std::string>& headings() const { return headings_; }
  bool is_plain_column() const { return !program_; }

  /// Refuses constant text that is also one of the file's headings.
  void refuse_if_ambiguous(const std::vector<std::string>& headings) const;

  std::vector<double> values(const Sheet& sheet) const;
  /// Whether one of its cells is empty, in each row.
  std::vector<bool> gaps(const Sheet& sheet) const;

 private:
  RowFormula(const expr::Text& text, expr::Scope scope, bool is_test);

  std::vector<std::string> headings_;
  std::optional<expr::FixedProgram> program_;  // its givens are the headings
  std::optional<expr::Text> constant_text_;
};

}  // namespace jetpinn::problem
