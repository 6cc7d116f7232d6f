#include "problem/requirements.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <set>
#include <utility>

#include "expr/parser.hpp"
#include "problem/reach.hpp"
#include "problem/sampler.hpp"
#include "problem/windows.hpp"

namespace jetpinn::problem {
namespace {

using Kind = Requirement::Kind;
using When = Requirement::When;

constexpr std::size_t kMaxConditions = 4096;

When when_of(const Axis& time, double t) {
  if (std::fabs(t - time.low) <= time.slack()) return When::Start;
  return std::fabs(t - time.high) <= time.slack() ? When::End : When::Pinned;
}

When when_of(const Statement& statement, const geometry::Place& place) {
  const std::vector<double> times = place.times();
  if (times.empty()) return When::Throughout;
  if (times.size() > 1 || !place.is_pinned_in_time()) return When::Pinned;
  return when_of(statement.axes()[*statement.time_axis()], times.front());
}

Requirement read_equations(Statement& statement, const Setting& equations, const expr::Text& on) {
  Requirement requirement;
  requirement.origin = equations.origin;
  requirement.on = on;
  const geometry::Place& place = requirement.place.emplace(statement.scope, statement.region, on);
  requirement.when = when_of(statement, place);
  for (const Setting* item : equations.items()) {
    const expr::Text text = as_text(*item);
    const expr::Id residual = expr::parse_equation(statement.scope, text);
    if (statement.scope.graph()[residual].has_normal && !place.has_normals()) {
      text.fail(expr::find_normal(statement.scope, text).value_or(0),
                fmt::format("there is no normal on '{}'; only the boundary and the surfaces of "
                            "shapes have one",
                            expr::abridged(on.content)));
    }
    requirement.texts.push_back(text.content);
    requirement.equations.push_back({residual, text.origin});
  }
  if (requirement.equations.empty()) equations.fail("is empty");
  return requirement;
}

Requirement read_condition(Statement& statement, const Setting& table, std::size_t index) {
  expect_keys(table, {"on", "equations", "name", "weight", "points"});
  const expr::Text on = as_text(required(table, "on"));
  Requirement condition = read_equations(statement, required(table, "equations"), on);
  condition.kind = Kind::Condition;
  condition.origin = table.origin;
  condition.name = read_term_name(table, fmt::format("condition.{}", index));
  condition.weight = read_weight(table, statement.scope);
  if (const Setting* points = table.find("points")) {
    condition.kept_points = as_integer(*points, statement.scope, 1, kMaxPoints);
    condition.setting = points->path;
  }
  return condition;
}

std::vector<When> whens_of(const Statement& statement, const Observations& observations) {
  std::vector<When> whens(observations.rows(), When::Throughout);
  if (const std::optional<int> time = statement.time_axis()) {
    const std::size_t axes = statement.axes().size();
    for (std::size_t row = 0; row < whens.size(); ++row) {
      whens[row] = when_of(statement.axes()[*time], observations.coordinates[row * axes + *time]);
    }
  }
  return whens;
}

Requirement data_requirement(Statement& statement, DataEntry entry, const Setting& table) {
  Requirement data;
  data.kind = Kind::Data;
  data.name = entry.name;
  data.origin = table.origin;
  data.weight = entry.weight;
  data.setting = table.path + ".points";
  data.observations = std::move(entry.observations);
  const std::vector<When> whens = whens_of(statement, data.observations);
  data.when =
      std::ranges::count(whens, whens.front()) == std::ssize(whens) ? whens.front() : When::Pinned;
  for (const Observed& observed : data.observations.quantities) {
    const expr::Id quantity = parse_quantity(statement.scope, {observed.quantity, table.origin}).id;
    data.equations.push_back(
        {misfit(statement.scope.graph(), quantity, observed, data.texts.size()), table.origin});
    data.texts.push_back(observed.quantity);
  }
  return data;
}

/// The rows at one end of the step, and the quantities that they observe.
DataEntry part_at(const DataEntry& whole, const std::vector<When>& whens, When end) {
  const Observations& all = whole.observations;
  const auto select = [&](const auto& numbers) {
    std::decay_t<decltype(numbers)> kept;
    for (std::size_t i = 0; i < numbers.size(); ++i) {
      if (whens[i / (numbers.size() / whens.size())] == end) kept.push_back(numbers[i]);
    }
    return kept;
  };
  Observations part = {select(all.coordinates), {}, select(all.lines), all.file, all.note};
  for (const Observed& observed : all.quantities) {
    Observed some{observed.quantity, select(observed.values), select(observed.sigmas)};
    if (std::ranges::all_of(some.values, [](double value) { return std::isnan(value); })) continue;
    part.quantities.push_back(std::move(some));
  }
  return {whole.name + (end == When::Start ? ".start" : ".end"), whole.weight, std::move(part)};
}

/// The two ends of a step have equations of their own, so each needs a term.
std::vector<DataEntry> split_by_end(const Statement& statement, const DataEntry& entry,
                                    const Setting& table) {
  const Observations& observations = entry.observations;
  const std::vector<When> whens = whens_of(statement, observations);
  if (const auto row = std::ranges::find(whens, When::Pinned); row != whens.end()) {
    const Axis& time = statement.axes()[*statement.time_axis()];
    table.fail(fmt::format(
        "has a row between the two ends of the step, at {}:{}; with 'stages', data must lie at "
        "t = {} or t = {}, so keep those rows with 'where'",
        observations.file, observations.lines[row - whens.begin()], time.low, time.high));
  }
  if (std::ranges::count(whens, whens.front()) == std::ssize(whens)) return {entry};
  return {part_at(entry, whens, When::Start), part_at(entry, whens, When::End)};
}

void add_data(Statement& statement, const Setting& table, std::size_t index, InputFiles& files) {
  const auto contains = [&](std::span<const double> point) {
    return statement.region.contains(point);
  };
  DataEntry entry =
      read_data(table, index, {statement.scope, files, contains, statement.options.plan.seed});
  if (entry.observations.note) statement.notes.push_back(*entry.observations.note);
  if (statement.options.stages == 0) {
    statement.requirements.push_back(data_requirement(statement, std::move(entry), table));
    return;
  }
  for (DataEntry& part : split_by_end(statement, entry, table)) {
    statement.requirements.push_back(data_requirement(statement, std::move(part), table));
  }
}

std::vector<const Setting*> limited_items(const Setting& root, std::string_view key) {
  std::vector<const Setting*> items = items_of(root, key);
  if (!items.empty()) check_count(required(root, key), items.size(), kMaxConditions);
  return items;
}

void check_names(const Statement& statement) {
  std::set<std::string> names = {"pde"};
  if (needs_continuity_term(statement)) names.emplace(kContinuityTerm);
  for (const Requirement& requirement : statement.requirements) {
    if (requirement.kind == Kind::Equations || names.insert(requirement.name).second) continue;
    requirement.origin.fail(
        fmt::format("the name '{}' is taken by another term", expr::abridged(requirement.name)));
  }
}

/// Every field and unknown must be used. Each residual counts in full toward the limit on
/// operations, since that is what lowering works through.
void check_residuals(const Statement& statement, const Setting& root) {
  const expr::Graph& graph = statement.scope.graph();
  std::vector<bool> fields(statement.fields.size());
  std::vector<bool> unknowns(statement.unknowns.size());
  std::size_t operations = 0;
  for (const Requirement& requirement : statement.requirements) {
    for (const Equation& equation : requirement.equations) {
      for (const expr::Id id : graph.postorder({equation.residual})) {
        const expr::Node node = graph[id];
        if (node.kind == expr::Node::Kind::Field) fields[node.field()] = true;
        if (node.kind == expr::Node::Kind::Unknown) unknowns[node.arguments[0]] = true;
        ++operations;
      }
      if (operations > expr::kMaxNodes) {
        root.fail(
            fmt::format("has equations that expand to more than {} operations", expr::kMaxNodes));
      }
    }
  }
  const auto refuse_unused = [&](std::string_view kind, const std::string& name) {
    statement.scope.find(name)->symbol->origin.fail(
        fmt::format("no equation, condition or data entry depends on the {} '{}', so nothing would "
                    "determine it",
                    kind, name));
  };
  for (std::size_t i = 0; i < fields.size(); ++i) {
    if (!fields[i]) refuse_unused("field", statement.fields[i]);
  }
  for (std::size_t i = 0; i < unknowns.size(); ++i) {
    if (!unknowns[i]) refuse_unused("unknown", statement.unknowns[i].name);
  }
}

void check_without_interior(const Statement& statement, const Setting& setting) {
  std::size_t evolving = 0;
  for (int field = 0; field < std::ssize(statement.fields); ++field) {
    evolving += statement.discrete->evolves(field) ? 1 : 0;
  }
  if (evolving < statement.requirements.front().equations.size()) {
    setting.fail(
        "cannot be 0, since an equation without a time derivative would then hold nowhere");
  }
  if (statement.requirements.size() == 1) setting.fail("cannot be 0, since no term would be left");
  for (const Requirement& requirement : statement.requirements) {
    if (requirement.kind != Kind::Condition || requirement.kept_points) continue;
    if (requirement.place->is_interior()) {
      requirement.origin.fail("this condition needs 'points', since 'sampling.interior' is 0");
    }
  }
}

void prepare_discrete_time(Statement& statement, const Setting& root) {
  const Requirement& first = statement.requirements.front();
  if (first.kind != Kind::Equations) {
    required(required(root, "time"), "stages").fail("needs top-level 'equations' to step with");
  }
  statement.discrete.emplace(statement.scope.graph(), first.equations, statement.fields,
                             *statement.time_axis());
  for (const Requirement& requirement : statement.requirements) {
    if (requirement.when != When::Pinned) continue;
    requirement.on.fail(0,
                        "with 'stages', a condition holds at the first time, at the last time or "
                        "at all times; give each its own entry");
  }
  if (statement.options.sampling.interior == 0) {
    check_without_interior(statement, required(required(root, "sampling"), "interior"));
  }
}

}  // namespace

void read_requirements(Statement& statement, const Setting& root, InputFiles& files) {
  if (!items_of(root, "equations").empty()) {
    const Setting& equations = required(root, "equations");
    statement.requirements.push_back(
        read_equations(statement, equations, {"interior", equations.origin}));
    statement.requirements.back().name = "pde";
  }
  const std::vector<const Setting*> conditions = limited_items(root, "conditions");
  for (std::size_t i = 0; i < conditions.size(); ++i) {
    statement.requirements.push_back(read_condition(statement, *conditions[i], i));
  }
  const std::vector<const Setting*> data = limited_items(root, "data");
  for (std::size_t i = 0; i < data.size(); ++i) add_data(statement, *data[i], i, files);
  if (statement.requirements.empty()) root.fail("needs 'equations', 'conditions' or [[data]]");

  check_names(statement);
  check_residuals(statement, root);
  check_reach(statement);
  if (statement.options.stages > 0) prepare_discrete_time(statement, root);
}

}  // namespace jetpinn::problem
