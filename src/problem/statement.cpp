#include "problem/statement.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "expr/parser.hpp"
#include "problem/declarations.hpp"
#include "problem/networks.hpp"
#include "problem/requirements.hpp"
#include "problem/slips.hpp"
#include "problem/windows.hpp"

namespace jetpinn::problem {
namespace {

Reference::Entry read_comparison(const Setting& entry, expr::Scope& scope) {
  const expr::Text quantity{entry.key, entry.origin};
  if (expr::is_name(entry.key) && !scope.find(entry.key)) {
    const std::string hint = expr::suggestion(entry.key, {"file", "where"});
    if (!hint.empty()) entry.origin.fail(fmt::format("unknown key '{}'{}", entry.path, hint));
  }
  if (!scope.graph()[parse_quantity(scope, quantity).id].live) {
    quantity.fail(0, "this does not depend on any field, so there is nothing to compare");
  }
  const expr::Text expression = as_expression(entry);
  if (parse_fixed(scope, expression).is_test) expression.fail(0, "this is a test, not a number");
  return {entry.key, expression.content};
}

Reference read_reference(const Setting& table, expr::Scope& scope,
                         const std::filesystem::path& file) {
  Reference reference;
  reference.origin = table.origin.label();
  for (const Setting& entry : named_entries(table)) {
    if (entry.key == "file") {
      if (as_text(entry).content.empty()) entry.fail("is empty");
      reference.file = file.parent_path() / entry.text;
      reference.origin = entry.origin.label();
    } else if (entry.key == "where") {
      const expr::Text test = as_text(entry);
      if (!parse_fixed(scope, test).is_test) test.fail(0, "this must be a test, such as x < 1");
      reference.where = test.content;
    } else {
      reference.expressions.push_back(read_comparison(entry, scope));
    }
  }
  if (reference.file.has_value() != reference.expressions.empty()) {
    table.fail("needs either 'file' or expressions for quantities, and not both");
  }
  return reference;
}

void read_reference_rows(Statement& statement, const Setting& table, InputFiles& files) {
  const auto contains = [&](std::span<const double> point) {
    return statement.region.contains(point);
  };
  Observations& rows = statement.reference->rows;
  rows = read_observations(table, {statement.scope, files, contains});
  if (rows.note) statement.notes.push_back(*rows.note);
}

void check_time_settings(const Statement& statement, const Setting& table) {
  const std::optional<int> time = statement.time_axis();
  if (!time && !table.children.empty()) table.fail("needs an axis named t in [domain]");
  if (statement.options.stages > 0 && statement.axes()[*time].periodic) {
    required(table, "stages").fail("steps forward from a start, so t cannot be periodic");
  }
}

void check_windows(const Statement& statement, const Setting& setting) {
  if (const std::optional<std::string> reason = why_no_windows(statement)) {
    setting.fail("cannot split this problem, because " + *reason);
  }
  Axis window = statement.axes()[*statement.time_axis()];
  window.high = window.low + (window.high - window.low) / statement.options.plan.windows;
  if (!fits_double_precision(window)) setting.fail("makes them too short for double precision");
}

}  // namespace

std::vector<expr::Id> Requirement::residuals() const {
  std::vector<expr::Id> ids;
  ids.reserve(equations.size());
  for (const Equation& equation : equations) ids.push_back(equation.residual);
  return ids;
}

std::optional<int> Statement::time_axis() const {
  const auto axis = std::ranges::find_if(axes(), &Axis::is_time);
  if (axis == axes().end()) return std::nullopt;
  return static_cast<int>(axis - axes().begin());
}

bool Statement::is_steady(const NetworkRole& network) const {
  return std::ranges::none_of(network.inputs, [&](int axis) { return axes()[axis].is_time(); });
}

std::vector<expr::Id> Statement::weighted_residuals() const {
  std::vector<expr::Id> ids;
  for (const Requirement& requirement : requirements) {
    if (requirement.weight == 0) continue;
    for (const Equation& equation : requirement.equations) ids.push_back(equation.residual);
  }
  return ids;
}

std::vector<expr::Id> Statement::derived_quantities() const {
  const expr::Graph& graph = scope.graph();
  std::vector<bool> has_field(graph.size());
  for (expr::Id id = 0; id < std::ssize(has_field); ++id) {  // operands come first
    const expr::Node node = graph[id];
    has_field[id] = node.kind == expr::Node::Kind::Field ||
                    std::any_of(node.arguments.begin(), node.arguments.begin() + node.arity(),
                                [&](expr::Id operand) -> bool { return has_field[operand]; });
  }
  std::vector<expr::Id> ids;
  for (const std::string& name : scope.names()) {
    const expr::Symbol& symbol = *scope.find(name)->symbol;
    if (symbol.kind == expr::Symbol::Kind::Definition && has_field[symbol.value.id]) {
      ids.push_back(symbol.value.id);
    }
  }
  return ids;
}

expr::Value parse_quantity(expr::Scope& scope, const expr::Text& text) {
  const expr::Value value = expr::parse_expression(scope, text);
  if (scope.graph()[value.id].has_normal) {
    text.fail(expr::find_normal(scope, text).value_or(0),
              "only the points of a condition have a normal; write its components out");
  }
  return value;
}

expr::Value parse_fixed(expr::Scope& scope, const expr::Text& text) {
  const expr::Value value = parse_quantity(scope, text);
  if (scope.graph()[value.id].live) {
    text.fail(0, "this may depend on the coordinates, but not on a field or an unknown");
  }
  return value;
}

Statement read_statement(const Setting& root, const Source& source, Purpose purpose) {
  expect_keys(
      root, {"fields",  "equations", "conditions", "periodic",  "region", "domain",    "parameters",
             "define",  "unknowns",  "shapes",     "tables",    "data",   "reference", "scales",
             "network", "time",      "sampling",   "weighting", "train",  "run"});
  const auto files = std::make_shared<InputFiles>(
      source.stored ? InputFiles(*source.stored)
                    : InputFiles(source.file.parent_path(), source.provided));
  Statement statement = read_declarations(root, files);
  statement.options = read_options(root, statement.scope);
  if (const Setting* time = root.find("time")) check_time_settings(statement, *time);
  statement.options.architectures = read_architectures(root, statement);
  if (statement.options.stages > 0) {
    statement.tableau = gauss_legendre_tableau(statement.options.stages);
  }
  if (const Setting* table = root.find("reference")) {
    statement.reference = read_reference(*table, statement.scope, source.file);
  }
  if (purpose == Purpose::Training) {
    read_requirements(statement, root, *files);
    if (statement.reference && statement.reference->file) {
      read_reference_rows(statement, required(root, "reference"), *files);
    }
    if (statement.options.plan.windows > 1) {
      check_windows(statement, required(required(root, "time"), "windows"));
    }
    refuse_slips(root, statement.scope);
    files->refuse_unread_tables();
  }
  // Shapes that are read from now on see only the copies, which threads can share.
  statement.files = *files;
  *files = InputFiles(statement.files.copies());
  return statement;
}

}  // namespace jetpinn::problem
