#include "problem/windows.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "expr/sites.hpp"
#include "problem/determinacy.hpp"
#include "problem/orders.hpp"

namespace jetpinn::problem {
namespace {

using When = Requirement::When;

/// Whatever training or the comparison with a reference will read.
std::vector<expr::Id> all_readings(const Statement& statement, expr::Scope& scope) {
  std::vector<expr::Id> ids = statement.derived_quantities();
  for (const Requirement& requirement : statement.requirements) {
    for (const Equation& equation : requirement.equations) ids.push_back(equation.residual);
  }
  if (statement.reference) {
    for (const Reference::Entry& entry : statement.reference->expressions) {
      ids.push_back(parse_quantity(scope, {entry.quantity, {}}).id);
    }
  }
  return ids;
}

bool has_points_at_start(const Statement& statement, const Requirement& requirement, int time) {
  if (requirement.weight == 0) return false;
  if (!requirement.is_data()) return !requirement.place->times().empty();
  const Axis& axis = statement.axes()[time];
  const std::vector<double>& coordinates = requirement.observations.coordinates;
  for (std::size_t i = time; i < coordinates.size(); i += statement.axes().size()) {
    if (coordinates[i] <= axis.low + axis.slack()) return true;
  }
  return false;
}

std::optional<std::string> why_no_start(const Statement& statement, int time) {
  const Axis& axis = statement.axes()[time];
  for (const Requirement& requirement : statement.requirements) {
    if (requirement.is_data()) continue;
    const std::vector<double> times = requirement.place->times();
    if (times.empty() || times.back() <= axis.low + axis.slack()) continue;
    return fmt::format("the condition '{}' holds at the later time t = {}", requirement.name,
                       times.back());
  }
  if (ties_of(statement).empty()) return "no equation has a time derivative";
  if (start_requirement(statement)) return std::nullopt;
  const bool has_start = may_build_in_a_start(statement) ||
                         std::ranges::any_of(statement.requirements, [&](const auto& requirement) {
                           return has_points_at_start(statement, requirement, time);
                         });
  if (!has_start) return fmt::format("nothing gives start values at t = {}", axis.low);
  if (needs_continuity_term(statement)) return std::nullopt;
  return fmt::format("no condition holds at t = {} alone, and [time] does not ask for windows",
                     axis.low);
}

}  // namespace

std::optional<std::string> why_no_windows(const Statement& statement) {
  const std::optional<int> time = statement.time_axis();
  if (!time) return "it has no axis named t";
  if (statement.axes()[*time].periodic) return "t is periodic";
  if (!statement.unknowns.empty()) {
    return fmt::format("the unknown '{}' belongs to all times", statement.unknowns.front().name);
  }
  for (const NetworkRole& network : statement.networks) {
    if (!statement.is_steady(network)) continue;
    return fmt::format("the field '{}' does not depend on t, and so belongs to all times",
                       statement.fields[network.fields.front()]);
  }
  expr::Scope scope = statement.scope;
  const std::vector<expr::Id> readings = all_readings(statement, scope);
  if (expr::moves_along(scope.graph(), readings, *time)) {
    return "'at' or 'integral' reads a field at other times";
  }
  return why_no_start(statement, *time);
}

std::optional<std::size_t> start_requirement(const Statement& statement) {
  for (std::size_t i = 0; i < statement.requirements.size(); ++i) {
    const Requirement& requirement = statement.requirements[i];
    if (requirement.when == When::Start && requirement.weight > 0) return i;
  }
  return std::nullopt;
}

bool needs_continuity_term(const Statement& statement) {
  return statement.options.plan.windows > 1 && !statement.requirements.empty() &&
         !start_requirement(statement);
}

std::vector<Tie> ties_of(const Statement& statement) {
  std::vector<expr::Id> residuals;
  for (const Requirement& requirement : statement.requirements) {
    if (requirement.is_data() || requirement.when == When::Start) continue;
    for (const Equation& equation : requirement.equations) residuals.push_back(equation.residual);
  }
  std::vector<Tie> ties;
  for (const auto& [field, order] :
       orders_along(statement.scope.graph(), residuals, *statement.time_axis())) {
    const std::string& name = statement.fields[field];
    for (int lower = 0; lower < order; ++lower) {
      ties.push_back({field, lower, lower == 0 ? name : name + "_" + std::string(lower, 't')});
    }
  }
  return ties;
}

}  // namespace jetpinn::problem
