#include "geometry/place.hpp"

#include <algorithm>
#include <cmath>
#include <optional>
#include <set>

#include "expr/compile.hpp"
#include "geometry/pieces.hpp"

namespace jetpinn::geometry {
namespace {

using expr::Graph;
using expr::Id;
using expr::Node;
using expr::Opcode;

bool is_comparison(const Node& node) { return node.is(Opcode::Less) || node.is(Opcode::LessEqual); }

/// The filter at the pinned coordinates. Numbers that differ only by rounding compare as equal,
/// so `x < 0.1*3` leaves out the face at 0.3.
Id pinned_filter(Graph& graph, const Piece& piece) {
  constexpr double kRounding = 2e-15;
  const auto replace = [&](const Node& node) -> std::optional<Id> {
    if (node.kind == Node::Kind::Coordinate && piece.pins.contains(node.arguments[0])) {
      return graph.constant(piece.pins.at(node.arguments[0]));
    }
    if (!is_comparison(node)) return std::nullopt;
    const std::optional<double> a = graph.value_of(node.arguments[0]);
    const std::optional<double> b = graph.value_of(node.arguments[1]);
    if (a && b && std::fabs(*a - *b) < kRounding * std::fabs(*a)) {
      return node.is(Opcode::LessEqual) ? expr::kOne : expr::kZero;
    }
    return std::nullopt;
  };
  return graph.rewrite({piece.filter}, replace).front();
}

/// Whether the test compares an axis with a constant; if so, the box is cut to match.
bool cut_box(const Graph& graph, const Node& test, std::vector<Interval>& sides) {
  if (!is_comparison(test)) return false;
  for (const int side : {0, 1}) {
    const Node variable = graph[test.arguments[side]];
    const std::optional<double> bound = graph.value_of(test.arguments[1 - side]);
    if (variable.kind != Node::Kind::Coordinate || !bound || std::isnan(*bound)) continue;
    Interval& interval = sides[variable.arguments[0]];
    if (side == 0) interval.high = std::min(interval.high, *bound);
    if (side == 1) interval.low = std::max(interval.low, *bound);
    return true;
  }
  return false;
}

/// Moves the filter's plain bounds into the box, where even a thin strip costs nothing to sample.
/// Returns the rest of the filter.
Id absorb_bounds(Graph& graph, Id filter, std::vector<Interval>& sides) {
  const auto is_conjunct = [&](Id id) { return !graph[id].is(Opcode::And); };
  Id rest = expr::kOne;
  for (const Id id : graph.postorder({filter}, is_conjunct)) {
    if (is_conjunct(id) && !cut_box(graph, graph[id], sides))
      rest = graph.apply(Opcode::And, rest, id);
  }
  return rest;
}

/// Its measure is 0 if it is empty.
Cell make_cell(Graph& graph, const std::vector<Axis>& axes, const Piece& piece,
               std::size_t pieces) {
  constexpr double kThinnest = 1e-14;  // of the axis; a thinner strip is rounding error
  Cell cell;
  for (const Axis& axis : axes) cell.sides.push_back({axis.low, axis.high});
  for (const auto& [axis, value] : piece.pins) cell.sides[axis] = {value, value};
  const Id filter = absorb_bounds(graph, pinned_filter(graph, piece), cell.sides);
  for (int i = 0; i < std::ssize(axes); ++i) {
    const double share = (cell.sides[i].high - cell.sides[i].low) / (axes[i].high - axes[i].low);
    if (!piece.pins.contains(i)) cell.measure *= share > kThinnest ? share : 0;
  }
  if (filter == expr::kZero) cell.measure = 0;
  if (cell.measure == 0 || filter == expr::kOne) return cell;
  cell.filter = expr::compile_fixed(graph, {filter});
  cell.acceptance = estimate_acceptance(cell, pieces);
  cell.measure *= cell.acceptance;
  return cell;
}

}  // namespace

Place::Place(expr::Scope& scope, const std::vector<Axis>& axes, const expr::Text& text) {
  const std::vector<Piece> pieces = parse_pieces(scope, axes, text);
  for (const Piece& piece : pieces) {
    Cell cell = make_cell(scope.graph(), axes, piece, pieces.size());
    if (cell.measure == 0) continue;
    if (cell.acceptance < kLowestAcceptance) {
      text.fail(0,
                "this place is too thin to sample; enclose it in bounds such as 'and x > 0.4 and "
                "x < 0.6'");
    }
    if (!cells_.empty() && cell.dimension() != dimension()) {
      text.fail(0,
                "this place joins pieces of different dimensions, and the smaller would get no "
                "points; give each its own condition");
    }
    measure_ += cell.measure;
    cells_.push_back(std::move(cell));
  }
  if (cells_.empty()) text.fail(0, "this place has no points in the domain");
}

int Place::slices_along(int axis) const {
  std::set<double> values;
  for (const Cell& cell : cells_) {
    if (cell.sides[axis].is_pinned()) values.insert(cell.sides[axis].low);
  }
  return static_cast<int>(values.size());
}

void Place::sample(Method method, Random& random, std::size_t count, double* out) const {
  // Away from 0 and 1, so that rounding never moves a point between whole shares.
  constexpr double kMargin = 1e-6;
  const double offset = std::clamp(random.uniform(), kMargin, 1 - kMargin);
  double covered = 0;
  std::size_t first = 0;
  for (const Cell& cell : cells_) {
    covered += cell.measure;
    const auto end =
        static_cast<std::size_t>(covered / measure_ * static_cast<double>(count) + offset);
    if (end > first) draw(cell, method, random, end - first, out + first, count);
    first = end;
  }
}

}  // namespace jetpinn::geometry
