#include "geometry/filter.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "expr/derivative.hpp"

namespace jetpinn::geometry {
namespace {

using expr::Graph;
using expr::Id;
using expr::Node;
using expr::Opcode;

bool is_comparison(const Node& node) { return node.is(Opcode::Less) || node.is(Opcode::LessEqual); }

/// The filter with what is constant on the patch put in. Numbers that differ only by rounding
/// compare as equal, so `x < 0.1*3` leaves out the face at 0.3.
Id pinned_filter(Graph& graph, const Patch& patch, Id filter) {
  constexpr double kRounding = 2e-15;
  const auto replace = [&](const Node& node) -> std::optional<Id> {
    const int axis = node.arguments[0];
    if (node.kind == Node::Kind::Coordinate && patch.sides[axis].is_pinned() &&
        !patch.is_bent_along(axis)) {
      return graph.constant(patch.sides[axis].low);
    }
    if (node.kind == Node::Kind::Normal && !patch.normal.empty()) {
      return graph.constant(patch.orientation * patch.normal[axis]);
    }
    if (!is_comparison(node)) return std::nullopt;
    const std::optional<double> a = graph.value_of(node.arguments[0]);
    const std::optional<double> b = graph.value_of(node.arguments[1]);
    if (a && b && std::fabs(*a - *b) < kRounding * std::fabs(*a)) {
      return node.is(Opcode::LessEqual) ? expr::kOne : expr::kZero;
    }
    return std::nullopt;
  };
  return graph.rewrite({filter}, replace).front();
}

/// A bent patch's points lie on their surface only up to rounding, which must not decide a test
/// that follows the surface, as `x^2 + y^2 < 1` does on the unit circle.
Id tolerant_filter(Graph& graph, const std::vector<Axis>& axes, const Patch& patch, Id filter) {
  constexpr double kLastDigits = 256;
  expr::Differentiator differentiator;
  const auto replace = [&](const Node& node) -> std::optional<Id> {
    if (!is_comparison(node)) return std::nullopt;
    const Id a = node.arguments[0];
    const Id b = node.arguments[1];
    Id margin = expr::kZero;
    for (const int axis : patch.warp->axes()) {
      const Id slope = graph.subtract(differentiator.along(graph, a, axis).id,
                                      differentiator.along(graph, b, axis).id);
      const double step = kLastDigits * axes[axis].last_digit();
      margin = graph.add(margin, graph.scale(step, graph.apply(Opcode::Abs, slope)));
    }
    const Id is_finite = graph.apply(Opcode::Less, margin, graph.constant(HUGE_VAL));
    margin = graph.select(is_finite, margin, expr::kZero);
    return node.is(Opcode::Less) ? graph.apply(Opcode::Less, graph.add(a, margin), b)
                                 : graph.apply(Opcode::LessEqual, a, graph.add(b, margin));
  };
  return graph.rewrite({filter}, replace).front();
}

/// Whether the test compares an axis with a constant; if so, the draft is cut to match.
bool absorb_bound(const Graph& graph, const std::vector<Axis>& axes, const Node& test,
                  Draft& draft) {
  if (!is_comparison(test)) return false;
  for (const int side : {0, 1}) {
    const Node variable = graph[test.arguments[side]];
    const std::optional<double> bound = graph.value_of(test.arguments[1 - side]);
    if (variable.kind != Node::Kind::Coordinate || !bound || std::isnan(*bound)) continue;
    const int axis = variable.arguments[0];
    const Interval range = side == 0 ? Interval{-HUGE_VAL, *bound} : Interval{*bound, HUGE_VAL};
    if (draft.patch.is_bent_along(axis)) {
      // A polygon's edge may lie on the bound.
      const double margin = (test.is(Opcode::Less) ? -1 : 1) * axes[axis].resolution();
      draft.test = draft.test & Shape(make_block(axes, {{axis, range.grown(margin)}}));
    } else {
      Interval& own = draft.patch.sides[axis];
      own = {std::max(own.low, range.low), std::min(own.high, range.high)};
    }
    return true;
  }
  return false;
}

}  // namespace

std::optional<Draft> absorb_filter(Graph& graph, const std::vector<Axis>& axes, Draft draft) {
  constexpr double kThinnest = 1e-14;  // of the axis; a thinner strip is rounding error
  const Bounds before = draft.patch.sides;
  const Id filter = pinned_filter(graph, draft.patch, std::exchange(draft.filter, expr::kOne));
  const auto is_conjunct = [&](Id id) { return !graph[id].is(Opcode::And); };
  for (const Id id : graph.postorder({filter}, is_conjunct)) {
    if (is_conjunct(id) && !absorb_bound(graph, axes, graph[id], draft)) {
      draft.filter = graph.apply(Opcode::And, draft.filter, id);
    }
  }
  for (std::size_t i = 0; i < axes.size(); ++i) {
    const Interval side = draft.patch.sides[i];
    if (side != before[i] && !(axes[i].share(side.low, side.high) > kThinnest)) return std::nullopt;
  }
  if (draft.patch.warp) draft.filter = tolerant_filter(graph, axes, draft.patch, draft.filter);
  if (draft.filter == expr::kZero) return std::nullopt;
  return draft;
}

}  // namespace jetpinn::geometry
