#include "problem/discrete_time.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <unordered_set>
#include <utility>

#include "expr/derivative.hpp"
#include "expr/sites.hpp"
#include "problem/discrete_time_rows.hpp"
#include "problem/orders.hpp"

namespace jetpinn::problem {
namespace {

using expr::Graph;
using expr::Id;
using expr::kOne;
using expr::kZero;
using expr::Node;

/// The nodes of `roots` that depend on a time derivative.
std::unordered_set<Id> using_rates(const Graph& graph, const std::vector<Id>& roots, int time) {
  std::unordered_set<Id> found;
  for (const Id id : graph.postorder(roots)) {
    const Node node = graph[id];
    bool uses = order_along(node, time) > 0;
    for (int i = 0; i < node.arity(); ++i) uses |= found.contains(node.arguments[i]);
    if (uses) found.insert(id);
  }
  return found;
}

/// Σ coefficients[field] · (the field's time derivative) + rest
struct LinearForm {
  std::map<int, Id> coefficients;
  Id rest = kZero;
};

void refuse_other_rates(const Node& node, const std::string& name, int time,
                        const expr::Origin& origin) {
  if (order_along(node, time) > 1) {
    origin.fail(fmt::format(
        "discrete time needs equations of first order in time, and this has {0}_tt; add a field "
        "v with the equation {0}_t = v, or remove time.stages",
        name));
  }
  if (node.partial().order() > 1 || node.site() != expr::kHere) {
    origin.fail(fmt::format(
        "discrete time cannot solve for {}_t where it stands in a space derivative, in at(...) or "
        "in integral(...); add a field for the quantity that evolves, or remove time.stages",
        name));
  }
}

LinearForm linear_form(Graph& graph, const Equation& equation,
                       const std::vector<std::string>& fields, int time) {
  bool linear = true;
  const std::unordered_set<Id> rates = using_rates(graph, {equation.residual}, time);
  for (const Id id : graph.postorder({equation.residual})) {
    if (!rates.contains(id)) continue;
    const Node node = graph[id];
    if (node.arity() == 0) refuse_other_rates(node, fields[node.field()], time, equation.origin);
    linear &= !node.is_step();
  }
  LinearForm form;
  for (const auto& [leaf, slope] : expr::adjoints(graph, {equation.residual}, {kOne})) {
    if (!rates.contains(leaf)) continue;
    form.coefficients[graph[leaf].field()] = slope;
    linear &= using_rates(graph, {slope}, time).empty();
  }
  if (!linear) {
    equation.origin.fail(
        "discrete time needs equations that are linear in the time derivatives; write this one "
        "as u_t = ..., or remove time.stages");
  }
  form.rest = graph.rewrite({equation.residual}, [&](const Node& node) {
    return order_along(node, time) > 0 ? std::optional(kZero) : std::nullopt;
  })[0];
  return form;
}

std::vector<Row> rows_of(const std::vector<LinearForm>& forms, const std::vector<int>& evolving) {
  std::vector<Row> rows;
  for (int e = 0; e < std::ssize(forms); ++e) {
    if (forms[e].coefficients.empty()) continue;
    Row& row = rows.emplace_back(Row{e, {}});
    for (const int field : evolving) {
      const auto entry = forms[e].coefficients.find(field);
      row.entries.push_back(entry == forms[e].coefficients.end() ? kZero : entry->second);
    }
    row.entries.push_back(forms[e].rest);
  }
  return rows;
}

/// Nothing would fix such a field's value at the end of the step: a pressure, for one.
void refuse_loose_fields(const Graph& graph, const std::vector<LinearForm>& forms,
                         const std::vector<std::string>& fields, int time,
                         const expr::Origin& origin) {
  std::vector<bool> held(fields.size());
  for (const LinearForm& form : forms) {
    for (const auto& entry : form.coefficients) held[entry.first] = true;
    if (!form.coefficients.empty()) continue;
    for (const Id id : graph.postorder({form.rest})) {
      if (graph[id].kind == Node::Kind::Field) held[graph[id].field()] = true;
    }
  }
  for (int field = 0; field < std::ssize(fields); ++field) {
    if (held[field] || !graph.field_has_axis(field, time)) continue;
    origin.fail(fmt::format(
        "discrete time needs a top-level equation with {0}_t, or one that has {0} and no time "
        "derivative; add one, give {0} a network without the input t, or remove time.stages",
        fields[field]));
  }
}

/// −Δt times the integrals from one end of the step to each value's time, and a last column.
std::vector<double> mixing_from(StepEnd end, const Tableau& tableau, const TimeStep& step,
                                double last_column) {
  const std::size_t q = tableau.stages();
  std::vector<double> mixing((q + 1) * (q + 1), last_column);
  for (std::size_t i = 0; i <= q; ++i) {
    for (std::size_t j = 0; j < q; ++j) {
      const double from_start = i < q ? tableau.a[i * q + j] : tableau.b[j];
      const double weight = end == StepEnd::Start ? from_start : from_start - tableau.b[j];
      mixing[i * (q + 1) + j] = -(step.high - step.low) * weight;
    }
  }
  return mixing;
}

/// Runs `work`, and blames `origin` for any limit that it reaches.
template <typename Work>
auto blaming(const expr::Origin& origin, const Work& work) {
  try {
    return work();
  } catch (const expr::LimitError& error) {
    origin.fail(fmt::format("in discrete time, {}", error.what()));
  }
}

}  // namespace

std::vector<double> stage_times(const Tableau& tableau, const TimeStep& step) {
  std::vector<double> times;
  for (const double c : tableau.c) times.push_back(step.low + c * (step.high - step.low));
  times.push_back(step.high);
  return times;
}

DiscreteTime::DiscreteTime(Graph& graph, const std::vector<Equation>& equations,
                           std::vector<std::string> fields, int time_axis)
    : fields_(std::move(fields)),
      time_axis_(time_axis),
      solved_for_(equations.size()),
      rates_(fields_.size()) {
  const expr::Origin first = equations.empty() ? expr::Origin{"time.stages"} : equations[0].origin;
  std::vector<LinearForm> forms;
  std::vector<int> evolving;
  for (const Equation& equation : equations) {
    residuals_.push_back(equation.residual);
    forms.push_back(linear_form(graph, equation, fields_, time_axis));
    for (const auto& entry : forms.back().coefficients) {
      if (std::ranges::count(evolving, entry.first) == 0) evolving.push_back(entry.first);
    }
  }
  if (evolving.empty()) {
    first.fail("discrete time needs, at the top level, an equation with a time derivative");
  }
  std::vector<Row> rows = rows_of(forms, evolving);
  if (rows.size() != evolving.size()) {
    equations[rows.back().equation].origin.fail(fmt::format(
        "discrete time needs one equation for each time derivative, but the equations that have "
        "one number {} and the fields that have one number {}",
        rows.size(), evolving.size()));
  }
  if (const auto idle = blaming(first, [&] { return dependent_equation(graph, rows); })) {
    equations[*idle].origin.fail(
        "discrete time cannot solve for the time derivatives, because this equation combines them "
        "as the others do; subtract those from it, or remove time.stages");
  }
  refuse_loose_fields(graph, forms, fields_, time_axis, first);
  const std::vector<Id> solution = blaming(first, [&] { return solve_rows(graph, rows); });
  for (std::size_t k = 0; k < rows.size(); ++k) {
    rates_[evolving[k]] = solution[k];
    solved_for_[rows[k].equation] = evolving[k];
  }
}

StagedResults DiscreteTime::agreement(Graph& graph, const Tableau& tableau, const TimeStep& step,
                                      const std::vector<double>& field_scales,
                                      const std::vector<double>& equation_scales) const {
  const std::size_t count = residuals_.size();
  std::vector<Id> results(2 * count, kZero);
  for (std::size_t e = 0; e < count; ++e) {
    if (!solved_for_[e]) {
      results[e] = graph.scale(1 / equation_scales[e], residuals_[e]);
      continue;
    }
    const int field = *solved_for_[e];
    results[e] = graph.scale(1 / field_scales[field], graph.field(field, {}));
    // F is not needed at the end value, so the last column can subtract that value instead.
    const Id rate = graph.scale(1 / field_scales[field], *rates_[field]);
    results[count + e] = graph.select(graph.last_stage(), results[e], rate);
  }
  return {std::move(results), mixing_from(StepEnd::End, tableau, step, -1)};
}

// The residual is itself a quantity that evolves, and it is 0 at that end. Where it is linear in
// the fields, integrating its rate by the method gives exactly the method's equations.
StagedResults DiscreteTime::at_end(Graph& graph, const Tableau& tableau, const TimeStep& step,
                                   StepEnd end, const std::vector<Equation>& equations) const {
  const Id time = graph.constant(end == StepEnd::Start ? step.low : step.high);
  const auto at_that_time = [&](const Node& node) {
    const bool is_time = node.kind == Node::Kind::Coordinate && node.arguments[0] == time_axis_;
    return is_time ? std::optional(time) : std::nullopt;
  };
  std::vector<Id> results(2 * equations.size());
  for (std::size_t e = 0; e < equations.size(); ++e) {
    const expr::Origin& origin = equations[e].origin;
    results[e] =
        graph.rewrite({without_rates(graph, equations[e].residual, origin)}, at_that_time)[0];
    const Id rate = blaming(
        origin, [&] { return expr::Differentiator().along(graph, results[e], time_axis_).id; });
    results[equations.size() + e] = without_rates(graph, rate, origin);
  }
  return {std::move(results), mixing_from(end, tableau, step, 0)};
}

StagedResults DiscreteTime::at_every_stage(Graph& graph,
                                           const std::vector<Equation>& equations) const {
  StagedResults staged;
  for (const Equation& equation : equations) {
    staged.results.push_back(without_rates(graph, equation.residual, equation.origin));
  }
  return staged;
}

Id DiscreteTime::without_rates(Graph& graph, Id id, const expr::Origin& origin) const {
  const auto replace = [&](const Node& node) -> std::optional<Id> {
    const int order = order_along(node, time_axis_);
    if (order == 0) return std::nullopt;
    const std::string& name = fields_[node.field()];
    if (order > 1) refuse_other_rates(node, name, time_axis_, origin);
    if (!evolves(node.field())) {
      origin.fail(fmt::format(
          "no top-level equation has {0}_t, so in discrete time neither {0}_t nor values of {0} "
          "at the first or last time can be given",
          name));
    }
    Id rate = *rates_[node.field()];
    expr::Differentiator differentiator;
    for (int i = 0; i < node.partial().order(); ++i) {
      const int axis = node.partial().axis(i);
      if (axis != time_axis_) rate = differentiator.along(graph, rate, axis).id;
    }
    return expr::moved(graph, rate, graph.site(node.site()));
  };
  return blaming(origin, [&] { return graph.rewrite({id}, replace)[0]; });
}

}  // namespace jetpinn::problem
