#include "expr/table.hpp"

#include <bit>
#include <cstddef>

namespace jetpinn::expr {
namespace {

struct Position {
  Id cell;
  Id fraction;
};

Position locate(Graph& graph, const std::vector<double>& knots, Id x) {
  if (graph[x].kind != Node::Kind::Coordinate) {
    x = graph.apply(Opcode::Max, x, graph.constant(knots.front()));
    x = graph.apply(Opcode::Min, x, graph.constant(knots.back()));
  }
  const std::size_t cells = knots.size() - 1;
  std::vector<double> inverse_widths(cells);
  for (std::size_t i = 0; i < cells; ++i) inverse_widths[i] = 1 / (knots[i + 1] - knots[i]);
  const int starts = graph.add_array({knots.begin(), knots.end() - 1});

  // A binary search without branches. Gather clamps, so it can overshoot only in the last cell.
  Id cell = kZero;
  for (std::size_t step = std::bit_floor(cells - 1); step > 0; step /= 2) {
    const Id further = graph.add(cell, graph.constant(static_cast<double>(step)));
    cell = graph.select(graph.apply(Opcode::LessEqual, graph.gather(starts, further), x), further,
                        cell);
  }
  cell = graph.apply(Opcode::Min, cell, graph.constant(static_cast<double>(cells - 1)));
  const Id offset = graph.subtract(x, graph.gather(starts, cell));
  return {cell, graph.multiply(offset, graph.gather(graph.add_array(inverse_widths), cell))};
}

}  // namespace

Id interpolate(Graph& graph, const Grid& grid, const std::vector<Id>& arguments) {
  Id first = kZero;                   // of the cell's corners, among the values
  std::vector<double> offsets = {0};  // of them all; each later axis doubles the list
  std::vector<Id> fractions;
  Id all_arguments = kZero;
  std::size_t stride = grid.values.size();
  for (std::size_t axis = 0; axis < arguments.size(); ++axis) {
    stride /= grid.knots[axis].size();
    if (grid.knots[axis].size() == 1) continue;
    const Position position = locate(graph, grid.knots[axis], arguments[axis]);
    first = graph.add(first, graph.scale(static_cast<double>(stride), position.cell));
    fractions.push_back(position.fraction);
    all_arguments = graph.add(all_arguments, arguments[axis]);
    for (std::size_t i = 0, half = offsets.size(); i < half; ++i) {
      offsets.push_back(offsets[i] + static_cast<double>(stride));
    }
  }

  const int values = graph.add_array(grid.values);
  std::vector<Id> corners;
  corners.reserve(offsets.size());
  for (const double offset : offsets) {
    corners.push_back(graph.gather(values, graph.add(first, graph.constant(offset))));
  }
  for (auto fraction = fractions.rbegin(); fraction != fractions.rend(); ++fraction) {
    const std::size_t half = corners.size() / 2;
    for (std::size_t i = 0; i < half; ++i) {
      const Id rise = graph.subtract(corners[half + i], corners[i]);
      corners[i] = graph.add(corners[i], graph.multiply(*fraction, rise));
    }
    corners.resize(half);
  }
  return graph.seamless(corners.front(), all_arguments);
}

}  // namespace jetpinn::expr
