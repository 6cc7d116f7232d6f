#include "problem/determinacy.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "expr/compile.hpp"
#include "expr/sites.hpp"
#include "problem/orders.hpp"
#include "problem/start_coverage.hpp"

namespace jetpinn::problem {
namespace {

using expr::Graph;
using expr::Id;
using expr::Node;

bool is_interior(const Requirement& requirement) {
  return !requirement.is_data() && requirement.place->is_interior();
}

/// At how many values of the axis an equation is pinned; for data, at most as many as can matter.
int slices_of(const Statement& statement, const Requirement& requirement, std::size_t equation,
              int axis) {
  if (!requirement.is_data()) return requirement.place->slices_along(axis);
  const Observations& observations = requirement.observations;
  const std::size_t enough = math::kMaxOrder * statement.fields.size();
  std::set<double> slices;
  for (std::size_t row = 0; row < observations.rows() && slices.size() < enough; ++row) {
    if (std::isnan(observations.quantities[equation].values[row])) continue;
    slices.insert(observations.coordinates[row * statement.axes().size() + axis]);
  }
  return static_cast<int>(slices.size());
}

/// The factors of derivatives along the axis that vary along it.
std::vector<Id> varying_factors(const Statement& statement, int axis) {
  const Graph& graph = statement.scope.graph();
  std::vector<bool> varies(graph.size());
  std::vector<bool> derives(graph.size());
  std::vector<Id> factors;
  for (const Id id : graph.postorder(statement.weighted_residuals())) {
    const Node node = graph[id];
    varies[id] = node.kind == Node::Kind::Coordinate && node.arguments[0] == axis;
    derives[id] = order_along(node, axis) > 0;
    const bool is_sum = node.is(expr::Opcode::Add) || node.is(expr::Opcode::Subtract);
    for (int i = 0; i < node.arity(); ++i) {
      const Id operand = node.arguments[i];
      if (derives[operand]) derives[id] = true;
      if (!varies[operand]) continue;
      varies[id] = true;
      for (int other = 0; other < node.arity() && !is_sum; ++other) {
        if (other != i && derives[node.arguments[other]]) factors.push_back(operand);
      }
    }
  }
  return factors;
}

/// Whether a factor stays finite and clear of 0 at all times, along a line through the box.
bool is_regular_in_time(const Statement& statement, Id factor) {
  constexpr std::size_t kTimes = 257;
  constexpr double kOffCentre = -0.2360679775;  // where no factor in space is likely to vanish
  constexpr double kSmallest = 1e-3;            // of the largest value
  const Graph& graph = statement.scope.graph();
  if (graph[factor].live || graph[factor].has_normal) return false;
  std::vector<double> coordinates;
  for (const Axis& axis : statement.axes()) {
    for (std::size_t i = 0; i < kTimes; ++i) {
      const double along = 2 * static_cast<double>(i) / (kTimes - 1) - 1;
      coordinates.push_back(axis.physical(axis.is_time() ? along : kOffCentre));
    }
  }
  const expr::FixedProgram program = expr::compile_fixed(graph, {factor});
  std::vector<double> values(kTimes);
  expr::Evaluator(program).run(coordinates.data(), values.data(), kTimes);
  if (!std::ranges::all_of(values, [](double value) { return std::isfinite(value); })) return false;
  const auto [least, most] = std::ranges::minmax(values);
  return least > kSmallest * std::fabs(most) || -most > kSmallest * std::fabs(least);
}

/// How many conditions along one axis the equations call for, and how many there are.
struct Tally {
  Orders needed;  // by field
  int needed_by_equations = 0;
  std::map<int, int> given;  // by field
  int given_in_all = 0;
  std::set<int> settled;      // fields that the interior may fix with no derivative along the axis
  std::vector<Orders> links;  // the interior equations without one

  void add_interior(const Orders& orders, bool is_condition) {
    needed_by_equations += highest(orders);
    if (highest(orders) == 0) {
      links.push_back(orders);
      if (is_condition || orders.size() == 1) settled.insert(orders.begin()->first);
    }
    // The lowest order counts, since a higher one may only define another field.
    for (const auto& [field, order] : orders) {
      if (order > 0 && (!needed.contains(field) || order < needed[field])) needed[field] = order;
    }
  }

  void add_on_slices(const Orders& orders, int slices) {
    given_in_all += slices;
    for (const auto& [field, order] : orders) given[field] += slices;
  }

  /// Values in the interior may stand in for any number of conditions, unless they only concern
  /// fields that do not evolve, such as a potential or a given source.
  bool has_interior_values() const {
    std::set<int> reached = settled;
    const auto is_reached = [&](const auto& entry) { return reached.contains(entry.first); };
    for (std::size_t before = 0; before != reached.size();) {
      before = reached.size();
      for (const Orders& link : links) {
        if (std::ranges::none_of(link, is_reached)) continue;
        for (const auto& entry : link) reached.insert(entry.first);
      }
    }
    return std::ranges::any_of(needed, is_reached);
  }

  /// In a system, a condition on one field can pin another.
  bool has_enough_in_all() const {
    int needed_by_fields = 0;
    for (const auto& [field, order] : needed) needed_by_fields += order;
    return has_interior_values() || given_in_all >= std::min(needed_by_fields, needed_by_equations);
  }
};

/// With a `coverage`, which is along time, only what holds at its point counts.
Tally count_conditions(const Statement& statement, int axis, const Coverage* coverage = nullptr) {
  Tally tally;
  for (std::size_t index = 0; index < statement.requirements.size(); ++index) {
    const Requirement& requirement = statement.requirements[index];
    const bool is_local = coverage != nullptr && !requirement.is_data();
    const bool is_absent = is_local && coverage->counts[index] == 0;
    if (requirement.weight == 0 || (is_absent && !is_interior(requirement))) continue;
    for (std::size_t i = 0; i < requirement.equations.size(); ++i) {
      const Orders orders =
          orders_along(statement.scope.graph(), {requirement.equations[i].residual}, axis);
      if (orders.empty()) continue;  // it pins an unknown
      if (!is_interior(requirement)) {
        tally.add_on_slices(orders, is_local ? coverage->counts[index]
                                             : slices_of(statement, requirement, i, axis));
      } else if (!is_absent || highest(orders) == 0) {
        tally.add_interior(orders, requirement.kind == Requirement::Kind::Condition);
      }
    }
  }
  return tally;
}

/// One field's start, given piece by piece, is still one condition for each time derivative.
void discount_pieces(const Statement& statement, int time, Tally& tally) {
  const Graph& graph = statement.scope.graph();
  std::map<int, std::vector<int>> starts;  // by field: the order of each
  for (const Requirement& requirement : statement.requirements) {
    if (requirement.weight == 0 || requirement.when != Requirement::When::Start) continue;
    for (const Id residual : requirement.residuals()) {
      const Orders orders = orders_along(graph, {residual}, time);
      if (orders.size() != 1 || expr::moves_along(graph, {residual}, time)) continue;
      starts[orders.begin()->first].push_back(highest(orders));
    }
  }
  for (const auto& [field, orders] : starts) {
    const int repeats = static_cast<int>(orders.size()) - std::ranges::max(orders) - 1;
    if (repeats <= 0) continue;
    tally.given[field] -= repeats;
    tally.given_in_all -= repeats;
  }
}

std::optional<std::string> shortfall(const Statement& statement, int time, Tally tally) {
  if (tally.has_enough_in_all() || may_build_in_a_start(statement)) return std::nullopt;
  for (const auto& [field, order] : tally.needed) {
    if (tally.given[field] >= order) continue;
    return fmt::format(
        "'{}' is of order {} in t, so it needs {} at a fixed time such as t = {}, and it has {}",
        statement.fields[field], order,
        order == 1 ? "a condition" : fmt::format("{} conditions", order),
        statement.axes()[time].low, tally.given[field]);
  }
  return std::nullopt;
}

std::string position_text(const std::vector<Axis>& axes, const std::vector<double>& point) {
  Words parts;
  for (std::size_t i = 0; i < axes.size(); ++i) {
    if (!axes[i].is_time()) parts.push_back(fmt::format("{} = {:.6g}", axes[i].name, point[i]));
  }
  return fmt::to_string(fmt::join(parts, ", "));
}

std::optional<std::string> missing_start(const Statement& statement) {
  const std::optional<int> time = statement.time_axis();
  if (!time || statement.axes()[*time].periodic) return std::nullopt;
  Tally whole = count_conditions(statement, *time);
  discount_pieces(statement, *time, whole);
  if (auto missing = shortfall(statement, *time, whole)) return missing;
  if (statement.axes().size() == 1) return std::nullopt;
  for (const Coverage& coverage : coverages(statement)) {
    const auto missing = shortfall(statement, *time, count_conditions(statement, *time, &coverage));
    if (missing) return *missing + " at " + position_text(statement.axes(), coverage.point);
  }
  return std::nullopt;
}

/// Whether there is one equation on a box, and conditions on slices alone, so that they can be
/// counted. Data, integrals and definitions may hold any number of further ones.
bool is_countable(const Statement& statement) {
  const Graph& graph = statement.scope.graph();
  const std::vector<Requirement>& requirements = statement.requirements;
  const auto lies_on_slices = [&](const Requirement& condition) {
    if (condition.kind != Requirement::Kind::Condition) return false;
    for (const Id residual : condition.residuals()) {
      if (!expr::uses(graph, {residual}, Node::Kind::Field)) return false;
    }
    for (int axis = 0; axis < std::ssize(statement.axes()); ++axis) {
      if (condition.place->slices_along(axis) > 0) return true;
    }
    return false;
  };
  return !requirements.empty() && requirements.front().kind == Requirement::Kind::Equations &&
         requirements.front().equations.size() == 1 && statement.region.is_box() &&
         std::all_of(requirements.begin() + 1, requirements.end(), lies_on_slices) &&
         statement.derived_quantities().empty();
}

/// An unknown, or a field beyond the first, takes more than the conditions of the forward problem.
std::optional<std::string> missing_observation(const Statement& statement) {
  if (statement.unknowns.empty() && statement.fields.size() == 1) return std::nullopt;
  if (!is_countable(statement)) return std::nullopt;
  for (int axis = 0; axis < std::ssize(statement.axes()); ++axis) {
    const Tally tally = count_conditions(statement, axis);
    const int needed = statement.axes()[axis].periodic ? 0 : tally.needed_by_equations;
    // At a singular point, as in Bessel's equation, staying finite is one more condition.
    if (tally.given_in_all != needed || !varying_factors(statement, axis).empty())
      return std::nullopt;
  }
  return fmt::format(
      "the conditions are only those that one field needs, so it takes data or a further "
      "condition to determine '{}'",
      statement.unknowns.empty() ? statement.fields.back() : statement.unknowns.front().name);
}

}  // namespace

bool may_build_in_a_start(const Statement& statement) {
  // Stages never reach the first time, where the factor would vanish.
  return statement.options.stages == 0 &&
         !std::ranges::all_of(varying_factors(statement, *statement.time_axis()),
                              [&](Id factor) { return is_regular_in_time(statement, factor); });
}

std::optional<std::string> missing_condition(const Statement& statement) {
  if (statement.requirements.empty()) return std::nullopt;
  if (std::optional<std::string> start = missing_start(statement)) return start;
  if (std::optional<std::string> observation = missing_observation(statement)) return observation;
  // A pressure beside other fields, or a stream function behind definitions, is a mere gauge.
  if (statement.fields.size() > 1 || !statement.derived_quantities().empty() ||
      floating_fields(statement).empty()) {
    return std::nullopt;
  }
  return fmt::format(
      "'{}' appears only differentiated, so it needs a condition on its value, at one point at "
      "least",
      statement.fields.front());
}

std::vector<std::string> floating_fields(const Statement& statement) {
  if (statement.requirements.empty()) return {};
  const Graph& graph = statement.scope.graph();
  std::vector<bool> has_value(statement.fields.size());
  for (const Id id : graph.postorder(statement.weighted_residuals())) {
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
