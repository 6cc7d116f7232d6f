#include "problem/orders.hpp"

#include <algorithm>

namespace jetpinn::problem {

int order_along(const expr::Node& node, int axis) {
  if (node.kind != expr::Node::Kind::Field) return 0;
  int order = 0;
  for (int i = 0; i < node.partial().order(); ++i) order += node.partial().axis(i) == axis;
  return order;
}

Orders orders_along(const expr::Graph& graph, const std::vector<expr::Id>& roots, int axis) {
  Orders orders;
  for (const expr::Id id : graph.postorder(roots)) {
    const expr::Node node = graph[id];
    if (node.kind != expr::Node::Kind::Field) continue;
    orders[node.field()] = std::max(orders[node.field()], order_along(node, axis));
  }
  return orders;
}

int highest(const Orders& orders) {
  int most = 0;
  for (const auto& [field, order] : orders) most = std::max(most, order);
  return most;
}

}  // namespace jetpinn::problem
