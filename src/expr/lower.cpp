#include "expr/lower.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>
#include <unordered_map>
#include <utility>

#include "expr/combinations.hpp"
#include "expr/compile.hpp"
#include "expr/derivative.hpp"
#include "expr/directions.hpp"

namespace jetpinn::expr {
namespace {

/// A physical form as the networks carry it: in scaled coordinates, with 1 as its largest weight.
/// The results see only the whole form, so its member `carrier` can stand for it and the others
/// be 0. The carrier is then `factor` times the scaled form.
struct Carried {
  Form scaled;
  Partial carrier;
  double factor = 0;
};

Carried carry(const Form& physical, const std::vector<double>& half_lengths) {
  Carried carried;
  double largest = 0;
  for (const auto& [partial, weight] : physical) {
    double unit = 1;
    for (int i = 0; i < partial.order(); ++i) unit /= half_lengths[partial.axis(i)];
    carried.scaled[partial] = weight * unit;
    if (std::fabs(weight * unit) < std::fabs(largest)) continue;
    largest = weight * unit;
    carried.carrier = partial;
    carried.factor = unit;
  }
  for (auto& entry : carried.scaled) entry.second /= largest;
  return carried;
}

struct Carriage {
  ir::JetLayout layout;
  std::map<Partial, Recipe> recipes;  // of the physical derivatives; one that is missing is 0
};

/// Carries `sum`, which is null or one of `forms`, as the layout's sum. Of every other form the
/// first derivatives stay together as one direction.
Carriage arrange(const std::vector<Form>& forms, const Form* sum,
                 const std::vector<double>& half_lengths) {
  std::vector<Carried> parts;
  for (const Form& form : forms) {
    if (&form == sum) continue;
    Form first;
    for (const auto& entry : form) {
      if (entry.first.order() == 1) {
        first.insert(entry);
      } else {
        parts.push_back(carry({entry}, half_lengths));
      }
    }
    if (!first.empty()) parts.push_back(carry(first, half_lengths));
  }
  std::vector<Form> needs;
  needs.reserve(parts.size());
  for (const Carried& part : parts) needs.push_back(part.scaled);
  const Carried carried_sum = sum != nullptr ? carry(*sum, half_lengths) : Carried();
  JetPlan plan = plan_jet(static_cast<int>(half_lengths.size()), needs, carried_sum.scaled);

  Carriage carriage{std::move(plan.layout), {}};
  for (std::size_t i = 0; i < parts.size(); ++i) {
    for (auto& entry : plan.recipes[i]) entry.second *= parts[i].factor;
    carriage.recipes[parts[i].carrier] = std::move(plan.recipes[i]);
  }
  if (sum != nullptr) {
    carriage.recipes[carried_sum.carrier][carriage.layout.components() - 1] = carried_sum.factor;
  }
  return carriage;
}

Carriage fewest_components(const std::vector<Form>& forms,
                           const std::vector<double>& half_lengths) {
  Carriage best = arrange(forms, nullptr, half_lengths);
  for (const Form& form : forms) {
    const auto is_second = [](const auto& entry) { return entry.first.order() == 2; };
    if (form.size() == 1 || std::none_of(form.begin(), form.end(), is_second)) continue;
    Carriage other = arrange(forms, &form, half_lengths);
    if (other.layout.components() < best.layout.components()) best = std::move(other);
  }
  return best;
}

std::vector<Id> in_components(Graph& graph, const std::vector<Id>& results,
                              const std::map<Partial, Recipe>& recipes) {
  return graph.rewrite(results, [&](const Node& node) -> std::optional<Id> {
    if (node.is(Opcode::Divide) && node.live) {
      const double reciprocal = 1 / graph.value_of(node.arguments[1]).value_or(0);
      if (std::isnormal(reciprocal)) return graph.scale(reciprocal, node.arguments[0]);
    }
    if (node.kind != Node::Kind::Field) return std::nullopt;
    Id sum = kZero;
    if (const auto recipe = recipes.find(node.partial()); recipe != recipes.end()) {
      for (const auto& [component, weight] : recipe->second) {
        sum = graph.add(sum, graph.scale(weight, graph.component(0, node.field(), component)));
      }
    }
    return sum;
  });
}

std::vector<Output> adjoint_outputs(Graph& graph, const std::vector<Id>& results) {
  std::vector<Id> seeds(results.size());
  for (int i = 0; i < std::ssize(seeds); ++i) seeds[i] = graph.seed(i);
  std::vector<Output> outputs;
  for (const auto& [leaf, adjoint] : adjoints(graph, results, seeds)) {
    const auto [evaluation, output, component] = graph[leaf].arguments;
    outputs.push_back({adjoint, {Opcode::StoreAdjoint, 0, evaluation, output, component}});
  }
  return outputs;
}

/// The largest fixed parts of `roots`, but for constants.
std::vector<Id> fixed_parts(const Graph& graph, const std::vector<Id>& roots) {
  std::vector<Id> parts = graph.postorder(roots, [&](Id id) { return !graph[id].live; });
  std::erase_if(parts, [&](Id id) { return graph[id].live || graph.value_of(id); });
  return parts;
}

}  // namespace

LoweredTerm lower(Graph& graph, const std::vector<Id>& results,
                  const std::vector<double>& half_lengths, Purpose purpose) {
  const std::vector<Form> forms = find_combinations(graph, results);
  Carriage carriage = fewest_components(forms, half_lengths);
  std::vector<Id> roots = in_components(graph, results, carriage.recipes);
  const std::vector<Output> forward = as_results(roots);
  std::vector<Output> reverse;
  if (purpose == Purpose::Training) reverse = adjoint_outputs(graph, roots);

  for (const Output& output : reverse) roots.push_back(output.id);
  const std::vector<Id> hoisted = fixed_parts(graph, roots);
  LoweredTerm lowered;
  ir::Term& term = lowered.term;
  term.columns = static_cast<int>(half_lengths.size());
  std::unordered_map<Id, int> columns;
  for (const Id id : hoisted) columns[id] = term.columns++;

  term.results = static_cast<int>(results.size());
  term.evaluations.push_back({0, 0, std::move(carriage.layout)});
  term.residual = compile(graph, forward, columns);
  term.adjoint = compile(graph, reverse, columns);
  lowered.hoisted = compile_fixed(graph, hoisted);
  for (const Form& form : forms) {
    for (const auto& entry : form) lowered.partials.push_back(entry.first);
  }
  return lowered;
}

}  // namespace jetpinn::expr
