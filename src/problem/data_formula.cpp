#include "problem/data_formula.hpp"

#include <fmt/core.h>

#include <boost/algorithm/string/erase.hpp>
#include <boost/algorithm/string/predicate.hpp>
#include <boost/algorithm/string/trim.hpp>
#include <cmath>
#include <utility>

#include "expr/compile.hpp"
#include "expr/parser.hpp"
#include "expr/sites.hpp"
#include "jetpinn/error.hpp"
#include "problem/values.hpp"

namespace jetpinn::problem {
namespace {

/// A heading may hold anything, so this cannot go by tokens.
bool calls_col(const std::string& text) {
  return expr::has_word(text, "col") &&
         boost::erase_all_copy(text, " ").find("col(") != std::string::npos;
}

expr::Value parse_with_cells(expr::Scope& scope, const expr::Text& text, Words& headings) {
  try {
    return expr::parse_expression(scope, text, &headings);
  } catch (const InputError& error) {
    if (calls_col(text.content)) throw;
    throw InputError(fmt::format("{}\nwrite a column of the file as col('heading')", error.what()));
  }
}

bool is_constant(const expr::Text& text, expr::Scope scope) {
  try {
    expr::parse_constant(scope, text);
    return true;
  } catch (const InputError&) {
    return false;
  }
}

}  // namespace

RowFormula::RowFormula(const expr::Text& text, expr::Scope scope, bool is_test) {
  const expr::Value value = parse_with_cells(scope, text, headings_);
  for (std::string& heading : headings_) boost::trim(heading);
  if (value.is_test != is_test) {
    text.fail(0, is_test ? "this must be a test, such as x < 1" : "this is a test, not a number");
  }
  if (scope.graph()[value.id].live) {
    text.fail(0, "this cannot depend on a field or an unknown; write col('u') for the column u");
  }
  if (scope.graph()[value.id].has_normal) text.fail(0, "a row of data has no normal");
  if (!is_test && expr::uses(scope.graph(), {value.id}, expr::Node::Kind::Coordinate)) {
    text.fail(0, "this cannot depend on a coordinate; write col('x') for the column x");
  }
  program_ = expr::compile_fixed(scope.graph(), {value.id});
}

RowFormula RowFormula::number(const Setting& setting, const expr::Scope& scope) {
  const expr::Text text = as_expression(setting);
  const bool is_bare_text = setting.kind == Setting::Kind::Text && !calls_col(text.content);
  if (is_bare_text && !is_constant(text, scope)) {
    std::string heading = boost::trim_copy(text.content);
    if (heading.empty()) setting.fail("is empty");
    return RowFormula(std::move(heading));
  }
  RowFormula formula(text, scope, /*is_test=*/false);
  if (is_bare_text) formula.constant_text_ = text;
  return formula;
}

RowFormula RowFormula::test(const Setting& setting, const expr::Scope& scope) {
  return {as_text(setting), scope, /*is_test=*/true};
}

void RowFormula::refuse_if_ambiguous(const std::vector<std::string>& headings) const {
  if (!constant_text_) return;
  for (const std::string& heading : headings) {
    if (!boost::iequals(heading, constant_text_->content)) continue;
    constant_text_->fail(0, fmt::format("this is both a constant and a column of the file; write "
                                        "col('{}') for the column, or ({}) for the constant",
                                        heading, constant_text_->content));
  }
}

std::vector<double> RowFormula::values(const Sheet& sheet) const {
  if (!program_) return sheet.columns.at(headings_.front());
  std::vector<double> cells;
  for (const std::string& heading : headings_) {
    const std::vector<double>& column = sheet.columns.at(heading);
    cells.insert(cells.end(), column.begin(), column.end());
  }
  std::vector<double> results(sheet.rows);
  expr::Evaluator(*program_).run({.coordinates = sheet.coordinates.data(), .givens = cells.data()},
                                 results.data(), sheet.rows);
  return results;
}

std::vector<bool> RowFormula::gaps(const Sheet& sheet) const {
  std::vector<bool> empty(sheet.rows);
  for (const std::string& heading : headings_) {
    const std::vector<double>& column = sheet.columns.at(heading);
    for (std::size_t row = 0; row < sheet.rows; ++row) {
      if (std::isnan(column[row])) empty[row] = true;
    }
  }
  return empty;
}

}  // namespace jetpinn::problem
