#include "expr/frame.hpp"

#include <algorithm>
#include <cmath>

#include "expr/derivative.hpp"
#include "expr/sites.hpp"

namespace jetpinn::expr {

double AxisMap::half_length() const { return (log ? std::log(high / low) : high - low) / 2; }

Id AxisMap::scaled(Graph& graph, Id coordinate) const {
  const Id start = graph.constant(low);
  const Id distance = log ? graph.apply(Opcode::Log, graph.divide(coordinate, start))
                          : graph.subtract(coordinate, start);
  return graph.subtract(graph.divide(distance, graph.constant(half_length())), kOne);
}

// The logistic curve is written as its distance from `start`, which loses no digits to a wide range
// and never overflows.
Id UnknownMap::of(Graph& graph, Id parameter) const {
  if (!range) return graph.add(graph.constant(start), graph.scale(scale, parameter));
  const double below = start - range->first;
  const double above = range->second - start;
  const double gain = std::min(1.0, scale * (1 / below + 1 / above));
  const Id t = graph.apply(Opcode::Tanh, graph.scale(gain / 2, parameter));
  const Id divisor = graph.add(graph.scale(1 / below, graph.subtract(kOne, t)),
                               graph.scale(1 / above, graph.add(kOne, t)));
  const Id value = graph.add(graph.constant(start), graph.divide(graph.scale(2, t), divisor));
  // Against rounding alone.
  return graph.apply(Opcode::Min, graph.apply(Opcode::Max, value, graph.constant(range->first)),
                     graph.constant(range->second));
}

double UnknownMap::value(double parameter) const {
  Graph graph;
  return graph[of(graph, graph.constant(parameter))].value;
}

double UnknownMap::slope(double parameter) const {
  Graph graph;
  const Id slope = Differentiator().along(graph, of(graph, graph.coordinate(0)), 0).id;
  return graph[moved(graph, slope, {{0, graph.constant(parameter)}})].value;
}

}  // namespace jetpinn::expr
