#pragma once

#include <map>
#include <vector>

#include "expr/graph.hpp"

namespace jetpinn::problem {

/// The highest derivative along one axis, for each field that is there at all.
using Orders = std::map<int, int>;

Orders orders_along(const expr::Graph& graph, const std::vector<expr::Id>& roots, int axis);

/// 0 for anything but a field.
int order_along(const expr::Node& node, int axis);
int highest(const Orders& orders);

}  // namespace jetpinn::problem
