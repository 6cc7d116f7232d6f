#include "problem/discrete_time_rows.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <unordered_map>
#include <utility>

#include "expr/derivative.hpp"
#include "kernels/math/interpreter.hpp"

namespace jetpinn::problem {
namespace {

using expr::Graph;
using expr::Id;
using expr::kZero;
using expr::Node;
using expr::Opcode;

constexpr double kCancellation = 1e-12;

Id difference(Graph& graph, Id a, Id b) {
  const Id result = graph.subtract(a, b);
  const std::optional<double> value = graph.value_of(result);
  const bool cancels = value && graph.value_of(a) &&
                       std::fabs(*value) < kCancellation * std::fabs(*graph.value_of(a));
  return cancels ? kZero : result;
}

/// Swaps the rows at those points where the second has the larger pivot.
void order_by_pivot(Graph& graph, Row& first, Row& second, std::size_t column) {
  const Id here = graph.apply(Opcode::Abs, first.entries[column]);
  const Id swap = graph.apply(Opcode::Less, here, graph.apply(Opcode::Abs, second.entries[column]));
  for (std::size_t j = column; j < first.entries.size(); ++j) {
    const Id kept =
        std::exchange(first.entries[j], graph.select(swap, second.entries[j], first.entries[j]));
    second.entries[j] = graph.select(swap, kept, second.entries[j]);
  }
}

/// Gaussian elimination on expressions. Gives the number of rows that found a pivot.
std::size_t eliminate(Graph& graph, std::vector<Row>& rows) {
  for (std::size_t k = 0; k < rows.size(); ++k) {
    const auto has_pivot = [k](const Row& row) { return row.entries[k] != kZero; };
    const auto first = rows.begin() + static_cast<std::ptrdiff_t>(k);
    const auto last = std::stable_partition(first, rows.end(), has_pivot);
    if (first == last) return k;
    for (auto row = first + 1; row != last; ++row) order_by_pivot(graph, *first, *row, k);
    for (auto row = first + 1; row != last; ++row) {
      const Id factor = graph.divide(row->entries[k], first->entries[k]);
      for (std::size_t j = k + 1; j < row->entries.size(); ++j) {
        row->entries[j] =
            difference(graph, row->entries[j], graph.multiply(factor, first->entries[j]));
      }
      expr::check_node_count(graph.size());
    }
  }
  return rows.size();
}

/// The value when all but the arithmetic stands for unrelated numbers. Such values cancel only
/// where the expressions do so at every point.
double generic_value(const Graph& graph, Id root) {
  std::unordered_map<Id, double> values;
  for (const Id id : graph.postorder({root})) {
    const Node node = graph[id];
    if (node.is(Opcode::Negate) || node.is(Opcode::Add) || node.is(Opcode::Subtract) ||
        node.is(Opcode::Multiply) || node.is(Opcode::Divide)) {
      const double second = node.arity() == 2 ? values.at(node.arguments[1]) : 0;
      values[id] = math::apply(node.opcode, values.at(node.arguments[0]), second, 0.0);
    } else {
      values[id] = graph.value_of(id).value_or(std::numbers::pi + std::sin(id));
    }
  }
  return values.at(root);
}

}  // namespace

std::optional<int> dependent_equation(const Graph& graph, std::vector<Row> rows) {
  Graph numbers;
  for (Row& row : rows) {
    row.entries.pop_back();
    for (Id& entry : row.entries) entry = numbers.constant(generic_value(graph, entry));
  }
  if (eliminate(numbers, rows) == rows.size()) return std::nullopt;
  return rows.back().equation;
}

std::vector<Id> solve_rows(Graph& graph, std::vector<Row>& rows) {
  eliminate(graph, rows);
  std::vector<Id> solution(rows.size());
  for (std::size_t k = rows.size(); k-- > 0;) {
    const std::vector<Id>& entries = rows[k].entries;
    Id sum = entries.back();
    for (std::size_t j = k + 1; j < rows.size(); ++j) {
      sum = graph.add(sum, graph.multiply(entries[j], solution[j]));
    }
    const std::optional<double> pivot = graph.value_of(entries[k]);
    solution[k] =
        pivot ? graph.scale(-1 / *pivot, sum) : graph.divide(graph.scale(-1, sum), entries[k]);
  }
  return solution;
}

}  // namespace jetpinn::problem
