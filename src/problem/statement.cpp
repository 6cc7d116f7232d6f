#include "problem/statement.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <set>
#include <utility>

#include "expr/parser.hpp"
#include "problem/slips.hpp"

namespace jetpinn::problem {
namespace {

constexpr std::size_t kMaxFields = 256;
constexpr std::size_t kMaxConditions = 4096;

std::vector<const Setting*> items_of(const Setting& root, std::string_view key) {
  const Setting* list = root.find(key);
  return list != nullptr ? list->items() : std::vector<const Setting*>();
}

/// The entries of a table whose keys are the user's own names.
const std::vector<Setting>& named_entries(const Setting& table) {
  expect_table(table);
  for (const Setting& entry : table.children) refuse_if_misplaced(entry);
  return table.children;
}

void check_count(const Setting& setting, std::size_t count, std::size_t most) {
  if (count < 1 || count > most) {
    setting.fail(fmt::format("must have from 1 to {} entries, but has {}", most, count));
  }
}

expr::Declarations read_declarations(const Setting& root) {
  expr::Declarations declarations;
  if (const Setting* define = root.find("define")) {
    for (const Setting& entry : named_entries(*define)) {
      declarations.definitions.push_back({{entry.key, entry.origin}, as_expression(entry)});
    }
  }
  const Setting& domain = required(root, "domain");
  for (const Setting& entry : named_entries(domain))
    declarations.axes.push_back({entry.key, entry.origin});
  check_count(domain, declarations.axes.size(), expr::kMaxAxes);
  const Setting& fields = required(root, "fields");
  for (const Setting* field : fields.items()) declarations.fields.push_back(as_text(*field));
  check_count(fields, declarations.fields.size(), kMaxFields);
  return declarations;
}

Axis read_axis(const Setting& entry, expr::Scope& scope) {
  const std::vector<const Setting*> bounds = entry.items();
  if (bounds.size() != 2) entry.fail("must be written [low, high]");
  Axis axis{entry.key, as_number(*bounds[0], scope), as_number(*bounds[1], scope)};
  if (axis.low >= axis.high) {
    entry.fail(fmt::format("must have its low bound below its high one, but is [{}, {}]", axis.low,
                           axis.high));
  }
  if (!std::isnormal(std::pow(axis.half_length(), math::kMaxOrder)) ||
      axis.slack() > 1e-3 * axis.half_length()) {
    entry.fail("is too long or too short for double precision; shift it or change its unit");
  }
  return axis;
}

Requirement read_requirement(Statement& statement, const Setting& equations, const expr::Text& on) {
  Requirement requirement;
  const geometry::Region box(geometry::Shapes(statement.scope, statement.axes));
  requirement.place.emplace(statement.scope, box, on);
  for (const Setting* item : equations.items()) {
    const expr::Text text = as_text(*item);
    requirement.equations.push_back(text.content);
    requirement.residuals.push_back(expr::parse_equation(statement.scope, text));
  }
  if (requirement.residuals.empty()) equations.fail("is empty");

  const geometry::Place& place = *requirement.place;
  const Sampling& sampling = statement.options.sampling;
  TermPoints& points = requirement.points;
  points.place = on.content;
  points.kept = points.exhaustive = place.dimension() == 0;
  const bool is_interior = place.dimension() == std::ssize(statement.axes);
  points.dimension = place.dimension();
  points.interior = is_interior;
  points.count_given = (is_interior ? sampling.interior : sampling.boundary).has_value();
  points.count = is_interior ? sampling.interior.value_or(4096) : sampling.boundary.value_or(256);
  points.setting = is_interior ? "sampling.interior" : "sampling.boundary";
  if (points.exhaustive) points.count = place.cell_count();
  return requirement;
}

std::string read_name(const Setting& setting) {
  std::string name = as_text(setting).content;
  const auto is_control = [](unsigned char c) { return c < ' ' || c == 0x7F; };
  if (name.empty() || std::any_of(name.begin(), name.end(), is_control)) {
    setting.fail("must be one line of text, and not empty");
  }
  return name;
}

Requirement read_condition(Statement& statement, const Setting& table, std::size_t index) {
  expect_keys(table, {"on", "equations", "name", "weight", "points"});
  const expr::Text on = as_text(required(table, "on"));
  Requirement condition = read_requirement(statement, required(table, "equations"), on);
  const Setting* name = table.find("name");
  condition.name = name != nullptr ? read_name(*name) : fmt::format("condition.{}", index);
  if (const Setting* weight = table.find("weight")) {
    condition.weight = as_number(*weight, statement.scope);
    if (condition.weight < 0) weight->fail("cannot be negative");
  }
  if (const Setting* points = table.find("points")) {
    const std::int64_t count = as_integer(*points, statement.scope, 1, kMaxPoints);
    if (!condition.points.exhaustive) condition.points.count = count;
    condition.points.kept = condition.points.count_given = true;
    condition.points.setting = points->path;
  }
  return condition;
}

void read_requirements(Statement& statement, const Setting& root) {
  if (!items_of(root, "equations").empty()) {
    const Setting& equations = required(root, "equations");
    statement.requirements.push_back(
        read_requirement(statement, equations, {"interior", equations.origin}));
    statement.requirements.back().name = "pde";
  }
  const std::vector<const Setting*> conditions = items_of(root, "conditions");
  if (conditions.size() > kMaxConditions) {
    check_count(required(root, "conditions"), conditions.size(), kMaxConditions);
  }
  std::set<std::string> names = {"pde"};
  for (std::size_t i = 0; i < conditions.size(); ++i) {
    statement.requirements.push_back(read_condition(statement, *conditions[i], i));
    const std::string& name = statement.requirements.back().name;
    if (!names.insert(name).second) {
      conditions[i]->fail(fmt::format("has the name '{}', which is taken", expr::abridged(name)));
    }
  }
  if (statement.requirements.empty()) root.fail("needs 'equations' or 'conditions'");
}

/// Every field must be used. Each residual counts in full toward the limit on operations, since
/// that is what lowering works through.
void check_residuals(const Statement& statement, const Setting& root) {
  const expr::Graph& graph = statement.scope.graph();
  std::vector<bool> used(statement.fields.size());
  std::size_t operations = 0;
  for (const Requirement& requirement : statement.requirements) {
    for (const expr::Id residual : requirement.residuals) {
      for (const expr::Id id : graph.postorder({residual})) {
        if (graph[id].kind == expr::Node::Kind::Field) used[graph[id].field()] = true;
        ++operations;
      }
      if (operations > expr::kMaxNodes) {
        root.fail(
            fmt::format("has equations that expand to more than {} operations", expr::kMaxNodes));
      }
    }
  }
  for (std::size_t i = 0; i < used.size(); ++i) {
    if (used[i]) continue;
    items_of(root, "fields")[i]->origin.fail(fmt::format(
        "no equation or condition depends on the field '{}', so nothing would determine it",
        statement.fields[i]));
  }
}

Reference::Entry read_comparison(const Setting& entry, expr::Scope& scope) {
  const expr::Text quantity{entry.key, entry.origin};
  if (!scope.find(entry.key)) {
    const std::string hint = expr::suggestion(entry.key, {"file", "where"});
    if (!hint.empty()) entry.origin.fail(fmt::format("unknown key '{}'{}", entry.path, hint));
  }
  if (!scope.graph()[expr::parse_expression(scope, quantity).id].live) {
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

}  // namespace

expr::Value parse_fixed(expr::Scope& scope, const expr::Text& text) {
  const expr::Value value = expr::parse_expression(scope, text);
  if (scope.graph()[value.id].live) {
    text.fail(0, "this may depend on the coordinates, but not on a field");
  }
  return value;
}

Statement read_statement(const Source& source) {
  const Setting root = read_settings(source);
  expect_keys(root,
              {"fields", "equations", "conditions", "domain", "define", "reference", "network",
               "sampling", "weighting", "train", "run"},
              {"periodic", "region", "parameters", "unknowns", "shapes", "tables", "data", "time",
               "scales"});
  const expr::Declarations declarations = read_declarations(root);
  Statement statement{expr::Scope(declarations)};
  statement.field_scales.resize(declarations.fields.size());
  for (const expr::Text& field : declarations.fields) statement.fields.push_back(field.content);
  for (const Setting& entry : required(root, "domain").children) {
    statement.axes.push_back(read_axis(entry, statement.scope));
  }
  statement.options = read_options(root, statement.scope);
  if (const Setting* table = root.find("reference")) {
    statement.reference = read_reference(*table, statement.scope, source.file);
  }
  read_requirements(statement, root);
  check_residuals(statement, root);
  refuse_slips(root, statement.scope);
  return statement;
}

}  // namespace jetpinn::problem
