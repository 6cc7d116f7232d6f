#include "problem/data_formula.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <boost/algorithm/string/predicate.hpp>
#include <boost/algorithm/string/replace.hpp>
#include <boost/algorithm/string/trim.hpp>
#include <cctype>
#include <cmath>
#include <string_view>
#include <utility>

#include "expr/compile.hpp"
#include "expr/parser.hpp"
#include "jetpinn/error.hpp"
#include "problem/values.hpp"

namespace jetpinn::problem {
namespace {

constexpr std::string_view kCol = "col";
constexpr std::size_t kNone = std::string::npos;

/// One `col('heading')` in a text.
struct Cell {
  std::size_t position = 0;
  std::string call;
  std::string heading;
  /// A name as long as the call, so that the parser's carets stay in place.
  std::string stand_in;
};

bool continues_name(unsigned char c) { return std::isalnum(c) != 0 || c == '_'; }

std::vector<Cell> cells_in(const expr::Text& text) {
  const std::string& s = text.content;
  const auto after = [&](std::size_t at) { return s.find_first_not_of(' ', at + 1); };
  const auto is = [&](std::size_t at, std::string_view any) {
    return at != kNone && any.find(s[at]) != kNone;
  };
  std::vector<Cell> cells;
  for (std::size_t at = s.find(kCol); at != kNone; at = s.find(kCol, at + 1)) {
    const std::size_t open = after(at + kCol.size() - 1);
    if ((at > 0 && continues_name(s[at - 1])) || !is(open, "(")) continue;
    const std::size_t first = after(open);
    const std::size_t last = is(first, "'\"") ? s.find(s[first], first + 1) : kNone;
    if (last == kNone || last == first + 1 || !is(after(last), ")")) {
      text.fail(at, "write a column's heading in quotes, as in col('x [mm]')");
    }
    const std::size_t length = after(last) + 1 - at;
    cells.push_back({at, s.substr(at, length),
                     boost::trim_copy(s.substr(first + 1, last - first - 1)),
                     fmt::format("col{:_<{}}", cells.size(), length - kCol.size())});
    at += length - 1;
  }
  return cells;
}

/// The cells become the givens, in order.
expr::Value parse_with_cells(expr::Scope& scope, expr::Text text, const std::vector<Cell>& cells) {
  int given = 0;
  for (const Cell& cell : cells) {
    text.content.replace(cell.position, cell.call.size(), cell.stand_in);
    scope.name_given({cell.stand_in, text.origin}, given++);
  }
  try {
    return expr::parse_expression(scope, text);
  } catch (const InputError& error) {
    std::string message = error.what();
    for (const Cell& cell : cells) boost::replace_all(message, cell.stand_in, cell.call);
    if (cells.empty()) message += "\nwrite a column of the file as col('heading')";
    throw InputError(message);
  }
}

bool uses_coordinates(const expr::Scope& scope, expr::Id root) {
  return std::ranges::any_of(scope.graph().postorder({root}), [&](expr::Id id) {
    return scope.graph()[id].kind == expr::Node::Kind::Coordinate;
  });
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
  const std::vector<Cell> cells = cells_in(text);
  for (const Cell& cell : cells) headings_.push_back(cell.heading);
  const expr::Value value = parse_with_cells(scope, text, cells);
  if (value.is_test != is_test) {
    text.fail(0, is_test ? "this must be a test, such as x < 1" : "this is a test, not a number");
  }
  if (scope.graph()[value.id].live) {
    text.fail(0, "this cannot depend on a field or an unknown; write col('u') for the column u");
  }
  if (scope.graph()[value.id].has_normal) text.fail(0, "a row of data has no normal");
  if (!is_test && uses_coordinates(scope, value.id)) {
    text.fail(0, "this cannot depend on a coordinate; write col('x') for the column x");
  }
  program_ = expr::compile_fixed(scope.graph(), {value.id});
}

RowFormula RowFormula::number(const Setting& setting, const expr::Scope& scope) {
  const expr::Text text = as_expression(setting);
  const bool is_bare_text = setting.kind == Setting::Kind::Text && cells_in(text).empty();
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
