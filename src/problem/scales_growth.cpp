#include "problem/scales_growth.hpp"

#include <algorithm>
#include <cmath>

namespace jetpinn::problem {
namespace {

constexpr double kLargestGrowth = 1e12;
constexpr double kSearchStep = 1.5;

/// Whether something holds the field at the last time, and so bounds it.
bool is_held_at_end(const System& system, int field, int time) {
  return std::ranges::any_of(system.parts(field), [&](const System::Part& part) {
    const ScaleTerm& term = system.relations()[part.relation].term();
    return term.count > 0 && !varies_along(term, system.axes(), time) &&
           end_of(system.axes()[time], term.coordinates[time * term.count]) == 1;
  });
}

/// The rate at which the smoothest mode grows about the shift, in an equation of first order.
double growth_rate(const System& system, const Relation& relation, int field, int time,
                   const Relation::Values& rest) {
  double inertia = 0;
  double damping = 0;
  for (std::size_t i = 0; i < relation.leaves().size(); ++i) {
    const Relation::Leaf& leaf = relation.leaves()[i];
    if (!leaf.is_of(field) || leaf.order() == 0) continue;
    if (leaf.order_along(time) == 0) {
      damping += typical(rest.slope(i)) * leaf.factor(system.lowest_mode(field));
    } else if (leaf.order() == 1) {
      inertia += mean(rest.slope(i));
    }
  }
  if (inertia == 0) return 0;
  return -mean(relation.value_slopes(rest, field)) / inertia - damping / std::fabs(inertia);
}

}  // namespace

double growth_of(const System& system, int field, const Guess& guess) {
  const auto axis = std::ranges::find_if(system.axes(), &Axis::is_time);
  const auto own = std::ranges::find(system.parts(field), System::Role::Own, &System::Part::role);
  if (axis == system.axes().end() || own == system.parts(field).end()) return 1;
  const int time = static_cast<int>(axis - system.axes().begin());
  const Relation& relation = system.relations()[own->relation];
  if (axis->periodic || relation.order_along(field, time) != 1) return 1;
  if (system.is_observed(field) || is_held_at_end(system, field, time)) return 1;

  Guess probe = guess.at_rest();
  const Relation::Values rest = relation.at(probe);
  const double rate = growth_rate(system, relation, field, time, rest);
  const double limit = std::clamp(std::exp(rate * length_of(*axis)), 1.0, kLargestGrowth);
  const std::vector<double> small = relation.value_slopes(rest, field);
  bool is_linear = true;
  for (double growth = 1; growth < limit; growth *= kSearchStep) {
    probe.fields[field].amplitude = growth * guess.fields[field].amplitude;
    std::vector<double> change = relation.value_slopes(relation.at(probe), field);
    for (std::size_t p = 0; p < change.size(); ++p) change[p] -= small[p];
    if (peak(change) >= typical(small)) return growth;
    is_linear &= peak(change) == 0;
  }
  // Other fields may stop a linear growth at any size, as predators do.
  return is_linear && relation.fields().size() > 1 ? 1 : limit;
}

}  // namespace jetpinn::problem
