#include "expr/derivative.hpp"

#include <fmt/core.h>

#include <optional>

#include "expr/functions.hpp"

namespace jetpinn::expr {
namespace {

/// `where`, `min` and `max` pass on one of two operands.
struct Choice {
  Id test;
  Id if_true;
  Id if_false;
};

std::optional<Choice> choice_of(Graph& graph, const Node& node) {
  const auto [a, b, c] = node.arguments;
  if (node.is(Opcode::Select)) return Choice{a, b, c};
  if (node.is(Opcode::Min)) return Choice{graph.apply(Opcode::LessEqual, a, b), a, b};
  if (node.is(Opcode::Max)) return Choice{graph.apply(Opcode::LessEqual, b, a), a, b};
  return std::nullopt;
}

using Known = IdMap<Derivative>;

/// A field's node, differentiated along one of the field's own axes and read at the same site.
Id raised(Graph& graph, const Node& node, int axis) {
  if (!graph.field_has_axis(node.field(), axis)) return kZero;
  if (node.partial().order() == math::kMaxOrder) {
    throw LimitError(fmt::format(
        "this needs a field's derivative of an order above {}; add a field for one of the "
        "derivatives, with an equation such as v = u_xx",
        math::kMaxOrder));
  }
  return graph.field(node.field(), node.partial().along(axis), graph.site(node.site()));
}

Derivative differentiate_leaf(Graph& graph, const Node& node, int axis, const Known& known) {
  if (node.kind == Node::Kind::Coordinate && node.arguments[0] == axis) return {kOne, true};
  const bool is_field = node.kind == Node::Kind::Field;
  const Site site = graph.site(node.site());
  Derivative result;
  if (is_field && !site.contains(axis)) {
    result.id = raised(graph, node, axis);
    result.varies = result.id != kZero;
  }
  for (const auto& [moved_axis, coordinate] : site) {
    const Derivative motion = known.at(coordinate);
    result.varies |= motion.varies;
    result.jumps |= is_field ? motion.jumps : motion.varies;
    if (!is_field || motion.id == kZero) continue;
    result.id = graph.add(result.id, graph.multiply(motion.id, raised(graph, node, moved_axis)));
  }
  return result;
}

Derivative differentiate_operation(Graph& graph, Id id, const Known& known) {
  const Node node = graph[id];
  Derivative result;
  for (int i = 0; i < node.arity(); ++i) {
    result.varies |= known.at(node.arguments[i]).varies;
    result.jumps |= known.at(node.arguments[i]).jumps;
  }
  if (!result.varies) return result;
  if (node.is_step()) {
    result.jumps = true;
  } else if (node.is_seamless()) {
    result.id = known.at(node.arguments[1]).id;
    result.jumps = known.at(node.arguments[0]).jumps;
  } else if (const auto choice = choice_of(graph, node)) {
    result.id =
        graph.select(choice->test, known.at(choice->if_true).id, known.at(choice->if_false).id);
  } else {
    for (int i = 0; i < node.arity(); ++i) {
      result.id = graph.add(result.id, chain(graph, id, i, known.at(node.arguments[i]).id));
    }
  }
  return result;
}

/// An adjoint that is `value` where `guard` holds, and zero elsewhere whatever `value` is there.
struct Guarded {
  Id guard;
  Id value;

  Id resolved(Graph& graph) const { return graph.select(guard, value, kZero); }
};

Guarded merge(Graph& graph, const Guarded& a, const Guarded& b) {
  if (a.guard == b.guard) return {a.guard, graph.add(a.value, b.value)};
  const Id first = a.resolved(graph);
  const Id value = graph.add(first, b.resolved(graph));
  return {graph.apply(Opcode::Or, a.guard, b.guard), value};
}

}  // namespace

void check_node_count(std::size_t nodes) {
  if (nodes > kMaxNodes) {
    throw LimitError(fmt::format("the expressions expand to more than {} operations", kMaxNodes));
  }
}

Derivative Differentiator::along(Graph& graph, Id expression, int axis) {
  Known& known = known_[axis];
  const auto is_known = [&](Id id) { return known.contains(id); };
  for (const Id id : graph.postorder({expression}, is_known)) {
    if (is_known(id)) continue;
    known[id] = graph[id].arity() == 0 ? differentiate_leaf(graph, graph[id], axis, known)
                                       : differentiate_operation(graph, id, known);
    check_node_count(graph.size());
  }
  return known.at(expression);
}

std::map<Id, Id> adjoints(Graph& graph, const std::vector<Id>& roots,
                          const std::vector<Id>& seeds) {
  IdMap<Guarded> bars;
  const auto send = [&](Id id, const Guarded& share) {
    if (!graph[id].live || share.guard == kZero || share.value == kZero) return;
    const Guarded sum = bars.contains(id) ? merge(graph, bars.at(id), share) : share;
    bars[id] = sum;
  };
  for (std::size_t i = 0; i < roots.size(); ++i) send(roots[i], {kOne, seeds[i]});

  std::map<Id, Id> leaves;
  const std::vector<Id> order = graph.postorder(roots, [&](Id id) { return !graph[id].live; });
  for (auto id = order.rbegin(); id != order.rend(); ++id) {
    const Node node = graph[*id];
    if (!bars.contains(*id) || node.is_step()) continue;
    const Guarded bar = bars.at(*id);
    if (node.arity() == 0) {
      if (bar.value != kZero) leaves[*id] = bar.resolved(graph);
    } else if (node.is_seamless()) {
      send(node.arguments[1], bar);
    } else if (const auto choice = choice_of(graph, node)) {
      const Id otherwise = graph.apply(Opcode::Not, choice->test);
      send(choice->if_true, {graph.apply(Opcode::And, bar.guard, choice->test), bar.value});
      send(choice->if_false, {graph.apply(Opcode::And, bar.guard, otherwise), bar.value});
    } else {
      for (int i = 0; i < node.arity(); ++i) {
        const Id operand = node.arguments[i];
        if (graph[operand].live) send(operand, {bar.guard, chain(graph, *id, i, bar.value)});
      }
    }
  }
  return leaves;
}

}  // namespace jetpinn::expr
