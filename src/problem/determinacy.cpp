#include "problem/determinacy.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

namespace jetpinn::problem {
namespace {

using expr::Graph;
using expr::Id;
using expr::Node;

/// The highest derivative along one axis, for each field that is there at all.
using Orders = std::map<int, int>;

Orders orders_along(const Graph& graph, const std::vector<Id>& roots, int axis) {
  Orders orders;
  for (const Id id : graph.postorder(roots)) {
    const Node node = graph[id];
    if (node.kind != Node::Kind::Field) continue;
    int order = 0;
    for (int i = 0; i < node.partial().order(); ++i) order += node.partial().axis(i) == axis;
    orders[node.field()] = std::max(orders[node.field()], order);
  }
  return orders;
}

int highest(const Orders& orders) {
  int most = 0;
  for (const auto& [field, order] : orders) most = std::max(most, order);
  return most;
}

std::vector<Id> weighted_residuals(const Statement& statement) {
  std::vector<Id> residuals;
  for (const Requirement& requirement : statement.requirements) {
    if (requirement.weight == 0) continue;
    residuals.insert(residuals.end(), requirement.residuals.begin(), requirement.residuals.end());
  }
  return residuals;
}

/// Whether a time derivative has a factor that varies in time. Where such a factor vanishes it does
/// the work of a condition, as in u = 1 + t*w.
bool may_build_in_a_start(const Statement& statement, int time) {
  const Graph& graph = statement.scope.graph();
  std::vector<bool> uses_time(graph.size());
  std::vector<Id> scaled;
  for (const Id id : graph.postorder(weighted_residuals(statement))) {
    const Node node = graph[id];
    uses_time[id] = node.kind == Node::Kind::Coordinate && node.arguments[0] == time;
    const bool is_sum = node.is(expr::Opcode::Add) || node.is(expr::Opcode::Subtract);
    for (int i = 0; i < node.arity(); ++i) {
      if (!uses_time[node.arguments[i]]) continue;
      uses_time[id] = true;
      for (int other = 0; other < node.arity() && !is_sum; ++other) {
        if (other != i) scaled.push_back(node.arguments[other]);
      }
    }
  }
  return highest(orders_along(graph, scaled, time)) > 0;
}

/// How many conditions in time the equations call for, and how many there are.
struct Tally {
  Orders needed;  // by field
  int needed_by_equations = 0;
  std::map<int, int> given;  // by field
  int given_in_all = 0;
  bool has_interior_values = false;  // these may stand in for any number of conditions

  void add_interior(const Orders& orders, bool is_condition) {
    needed_by_equations += highest(orders);
    if (highest(orders) == 0 && (is_condition || orders.size() == 1)) has_interior_values = true;
    // The lowest order counts, since a higher one may only define another field.
    for (const auto& [field, order] : orders) {
      if (order > 0 && (!needed.contains(field) || order < needed[field])) needed[field] = order;
    }
  }

  void add_at_instants(const Orders& orders, int instants) {
    given_in_all += instants;
    for (const auto& [field, order] : orders) given[field] += instants;
  }

  /// In a system, a condition on one field can pin another.
  bool has_enough_in_all() const {
    int needed_by_fields = 0;
    for (const auto& [field, order] : needed) needed_by_fields += order;
    return has_interior_values || given_in_all >= std::min(needed_by_fields, needed_by_equations);
  }
};

Tally count_conditions(const Statement& statement, int time) {
  Tally tally;
  for (const Requirement& requirement : statement.requirements) {
    if (requirement.weight == 0) continue;
    const int instants = requirement.place->slices_along(time);
    for (const Id residual : requirement.residuals) {
      const Orders orders = orders_along(statement.scope.graph(), {residual}, time);
      if (requirement.place->dimension() == std::ssize(statement.axes)) {
        tally.add_interior(orders, requirement.name != "pde");
      } else {
        tally.add_at_instants(orders, instants);
      }
    }
  }
  return tally;
}

std::optional<std::string> missing_start(const Statement& statement) {
  const auto axis = std::ranges::find_if(statement.axes, &Axis::is_time);
  if (axis == statement.axes.end()) return std::nullopt;
  const auto time = static_cast<int>(axis - statement.axes.begin());
  Tally tally = count_conditions(statement, time);
  if (tally.has_enough_in_all() || may_build_in_a_start(statement, time)) return std::nullopt;
  for (const auto& [field, order] : tally.needed) {
    if (tally.given[field] >= order) continue;
    return fmt::format(
        "'{}' is of order {} in t, so it needs {} at a fixed time such as t = {}, and it has {}",
        statement.fields[field], order,
        order == 1 ? "a condition" : fmt::format("{} conditions", order), axis->low,
        tally.given[field]);
  }
  return std::nullopt;
}

bool defines_from_a_field(const expr::Scope& scope) {
  return std::ranges::any_of(scope.names(), [&](const std::string& name) {
    const std::optional<expr::Mention> mention = scope.find(name);
    return mention && mention->symbol->kind == expr::Symbol::Kind::Definition &&
           scope.graph()[mention->symbol->value.id].live;
  });
}

}  // namespace

std::optional<std::string> missing_condition(const Statement& statement) {
  if (std::optional<std::string> start = missing_start(statement)) return start;
  // A pressure beside other fields, or a stream function behind definitions, is a mere gauge.
  if (statement.fields.size() > 1 || defines_from_a_field(statement.scope) ||
      floating_fields(statement).empty()) {
    return std::nullopt;
  }
  return fmt::format(
      "'{}' appears only differentiated, so it needs a condition on its value, at one point at "
      "least",
      statement.fields.front());
}

std::vector<std::string> floating_fields(const Statement& statement) {
  const Graph& graph = statement.scope.graph();
  std::vector<bool> has_value(statement.fields.size());
  for (const Id id : graph.postorder(weighted_residuals(statement))) {
    const Node node = graph[id];
    if (node.kind == Node::Kind::Field && node.partial().order() == 0) {
      has_value[node.field()] = true;
    }
  }
  std::vector<std::string> floating;
  for (std::size_t field = 0; field < has_value.size(); ++field) {
    if (!has_value[field]) floating.push_back(statement.fields[field]);
  }
  return floating;
}

}  // namespace jetpinn::problem
