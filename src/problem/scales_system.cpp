#include "problem/scales_system.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace jetpinn::problem {
namespace {

/// Each end at which a field is held adds about a quarter wave over the length.
constexpr double kQuarterWave = 1.5;

using Ends = std::array<double, 2>;

/// By axis, 1 for each end that the term's points hold. A curved surface holds all of space.
std::vector<Ends> held_ends(const ScaleTerm& term, const std::vector<Axis>& axes) {
  std::vector<Ends> held(axes.size());
  std::vector<bool> on_face(term.count);
  for (int a = 0; a < std::ssize(axes); ++a) {
    if (axes[a].is_parameter()) continue;
    const bool is_slice = !varies_along(term, axes, a);
    for (std::size_t p = 0; p < term.count; ++p) {
      const int end = end_of(axes[a], term.coordinates[a * term.count + p]);
      if (end < 0 && !is_slice) continue;
      held[a][std::max(end, 0)] = 1;
      on_face[p] = true;
    }
  }
  if (std::ranges::count(on_face, false) > 0) std::ranges::fill(held, Ends{1, 1});
  return held;
}

int space_order(const Relation& relation, int field, const std::vector<Axis>& axes) {
  int highest = 0;
  for (const Relation::Leaf& leaf : relation.leaves()) {
    int order = 0;
    for (int i = 0; leaf.is_of(field) && i < leaf.order(); ++i) {
      order += axes[leaf.node.partial().axis(i)].is_space();
    }
    highest = std::max(highest, order);
  }
  return highest;
}

/// Time derivatives outrank all others.
int rank(const Relation& relation, int field, const std::vector<Axis>& axes) {
  const auto time = std::ranges::find_if(axes, &Axis::is_time);
  const int in_time = relation.order_along(field, static_cast<int>(time - axes.begin()));
  return in_time > 0 ? math::kMaxOrder + in_time : relation.highest_order(field);
}

}  // namespace

System::System(expr::Graph& graph, const ScaleRequest& request)
    : request_(&request),
      parts_(request.fields.size()),
      domain_axes_(request.fields.size()),
      space_orders_(request.fields.size()),
      lowest_(request.fields.size(), Wavenumbers(request.axes.size())) {
  for (const ScaleTerm& term : request.terms) {
    for (const expr::Id residual : term.residuals) {
      const int index = static_cast<int>(relations_.size());
      for (const int field : relations_.emplace_back(graph, residual, term).fields()) {
        parts_[field].push_back({index});
      }
    }
  }
  for (int field = 0; field < field_count(); ++field) {
    assign_roles(field);
    for (int a = 0; a < std::ssize(axes()); ++a) {
      if (!axes()[a].is_parameter() && graph.field_has_axis(field, a)) {
        domain_axes_[field].push_back(a);
      }
    }
  }
}

void System::assign_roles(int field) {
  int highest = 0;
  for (const Part& part : parts_[field]) {
    const Relation& relation = relations_[part.relation];
    if (!relation.term().interior || relation.term().is_data) continue;
    highest = std::max(highest, rank(relation, field, axes()));
    space_orders_[field] = std::max(space_orders_[field], space_order(relation, field, axes()));
  }
  for (Part& part : parts_[field]) {
    const Relation& relation = relations_[part.relation];
    const int here = rank(relation, field, axes());
    const bool gives_values = here == 0 && highest > 0 && relation.fields().size() == 1;
    if (relation.term().is_data || (relation.term().interior && gives_values)) {
      part.role = Role::Observation;
    } else if (relation.term().interior) {
      part.role = here == highest ? Role::Own : Role::Other;
    }
  }
}

System::Role System::role(int field, int relation) const {
  return std::ranges::lower_bound(parts_[field], relation, {}, &Part::relation)->role;
}

bool System::is_observed(int field) const {
  return std::ranges::any_of(parts_[field], [&](const Part& part) {
    const ScaleTerm& term = relations_[part.relation].term();
    return part.role == Role::Observation &&
           std::ranges::all_of(domain_axes_[field],
                               [&](int axis) { return varies_along(term, axes(), axis); });
  });
}

bool System::is_sideways(int field, int relation) const {
  const Relation& condition = relations_[relation];
  if (condition.fields().size() == 1 || condition.highest_order(field) == 0) return false;
  const std::vector<Ends> ends = held_ends(condition.term(), axes());
  return std::ranges::none_of(domain_axes_[field], [&](int axis) {
    return ends[axis] != Ends{} && condition.order_along(field, axis) > 0;
  });
}

// 1 for an essential condition, 0 for a flux, and between them by the Biot number for a mixed one.
double System::firmness(int field, const Relation& relation, const Guess& rest,
                        double length) const {
  const int order = relation.highest_order(field);
  if (order > 0 && 2 * order < space_orders_[field]) return 1;
  const Relation::Values values = relation.at(rest);
  const double value = typical(relation.value_slopes(values, field));
  if (value == 0) return 0;
  const double all = relation.stiffness(values, field, Wavenumbers(axes().size(), 1 / length));
  return 1 / std::sqrt(1 + kQuarterWave * kQuarterWave * std::max(0.0, all / value - 1));
}

void System::find_lowest_modes(const Guess& guess) {
  const Guess rest = guess.at_rest();
  for (int field = 0; field < field_count(); ++field) {
    std::vector<Ends> held(axes().size());
    for (const Part& part : parts_[field]) {
      if (part.role == Role::Own || part.role == Role::Other) continue;
      const Relation& relation = relations_[part.relation];
      const std::vector<Ends> ends = held_ends(relation.term(), axes());
      for (const int a : domain_axes_[field]) {
        if (ends[a] == Ends{} || !axes()[a].is_space()) continue;
        const double firm = firmness(field, relation, rest, length_of(axes()[a]));
        for (const int end : {0, 1}) held[a][end] = std::max(held[a][end], firm * ends[a][end]);
      }
    }
    for (const int a : domain_axes_[field]) {
      const double quarters = axes()[a].is_time() ? 1 : held[a][0] + held[a][1];
      lowest_[field][a] = axes()[a].periodic ? 0 : quarters * kQuarterWave / length_of(axes()[a]);
    }
  }
}

Wavenumbers System::domain_mode() const {
  Wavenumbers mode;
  for (const Axis& axis : axes()) mode.push_back(kQuarterWave / length_of(axis));
  return mode;
}

// How deep a boundary's influence reaches: to where the derivatives along the axis no longer
// outweigh the rest of the field's own equation.
double System::normal_wavenumber(int field, int axis, const Wavenumbers& mode,
                                 const Guess& guess) const {
  double wavenumber = lowest_[field][axis];
  for (const Part& part : parts_[field]) {
    const Relation& relation = relations_[part.relation];
    if (part.role != Role::Own || relation.order_along(field, axis) == 0) continue;
    const Relation::Values values = relation.at(guess);
    std::array<double, math::kMaxOrder + 1> by_order{};
    for (std::size_t i = 0; i < relation.leaves().size(); ++i) {
      const Relation::Leaf& leaf = relation.leaves()[i];
      if (!leaf.is_of(field)) continue;
      by_order[leaf.order_along(axis)] += typical(values.slope(i)) * leaf.factor(mode, axis);
    }
    double balanced = INFINITY;
    for (int order = 1; order <= math::kMaxOrder; ++order) {
      balanced = std::fmin(balanced, std::pow(by_order[0] / by_order[order], 1.0 / order));
    }
    if (std::isfinite(balanced)) wavenumber = std::max(wavenumber, balanced);
    break;
  }
  // If it reaches beyond the far end, a flux fills the whole body, which stays nearly uniform.
  const double length = length_of(axes()[axis]);
  return wavenumber > 0 ? wavenumber * std::min(1.0, wavenumber * length) : kQuarterWave / length;
}

Wavenumbers System::response_mode(int field, int relation, const Wavenumbers& driven,
                                  const Guess& guess) const {
  Wavenumbers mode = faster(lowest_[field], driven);
  if (role(field, relation) != Role::Condition) return mode;
  Wavenumbers at_boundary = mode;
  for (const int a : domain_axes_[field]) {
    if (relations_[relation].order_along(field, a) == 0) continue;
    at_boundary[a] = normal_wavenumber(field, a, mode, guess);
  }
  return at_boundary;
}

Wavenumbers faster(Wavenumbers a, const Wavenumbers& b) {
  for (std::size_t i = 0; i < a.size(); ++i) a[i] = std::max(a[i], b[i]);
  return a;
}

}  // namespace jetpinn::problem
