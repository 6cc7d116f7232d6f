#include "problem/scales_shifts.hpp"

#include <algorithm>
#include <cmath>
#include <optional>

namespace jetpinn::problem {
namespace {

using Role = System::Role;

constexpr int kNewtonSteps = 200;  // a fourth power comes down from far away by a quarter a step
constexpr double kSettled = 1e-12;

/// By point, the parts of the Gauss-Newton step for the field's shift; empty without a slope.
std::vector<double> pulls(const Relation& relation, int field, const Guess& rest) {
  const Relation::Values values = relation.at(rest);
  std::vector<double> parts = relation.value_slopes(values, field);
  const double size = root_mean_square(parts);
  if (size == 0) return {};
  for (std::size_t p = 0; p < parts.size(); ++p) {
    parts[p] = -(parts[p] / size) * (values.residual()[p] / size);
  }
  return parts;
}

/// The constant that satisfies the equation best, with the other fields at rest.
std::optional<double> best_constant(const Relation& relation, int field, Guess rest) {
  double& shift = rest.fields[field].shift;
  if (shift == 0 && pulls(relation, field, rest).empty()) shift = 1;  // powers are flat at 0
  double first_step = 0;
  for (int i = 0; i < kNewtonSteps; ++i) {
    const std::vector<double> parts = pulls(relation, field, rest);
    if (parts.empty()) break;
    const double step = mean(parts);
    shift += step;
    if (i == 0) first_step = std::fabs(step);
    const double noise = std::fabs(shift) + root_mean_square(parts) + kSettled * first_step;
    if (std::fabs(step) <= kSettled * noise) return shift;
  }
  return std::nullopt;
}

/// The way from the shift to the best constant, less what may be chance in an oscillating forcing.
std::optional<double> sure_move(const Relation& relation, int field, const Guess& rest) {
  const std::optional<double> constant = best_constant(relation, field, rest);
  if (!constant) return std::nullopt;
  const std::vector<double> parts = pulls(relation, field, rest);
  const double share = mean(parts) == 0 ? 1 : sure_mean(parts) / std::fabs(mean(parts));
  return share * (*constant - rest.fields[field].shift);
}

std::optional<double> mean_of_given_values(const System& system, int field, const Guess& rest) {
  std::vector<double> constants;
  for (const System::Part& part : system.parts(field)) {
    const Relation& relation = system.relations()[part.relation];
    if (relation.fields().size() > 1 || relation.highest_order(field) > 0) continue;
    if (const auto constant = best_constant(relation, field, rest)) constants.push_back(*constant);
  }
  return constants.empty() ? std::nullopt : std::optional(mean(constants));
}

/// By the first equation in that role whose other fields are all `placed`.
bool place_by(Role role, const System& system, int field, const std::vector<bool>& placed,
              Guess& rest) {
  for (const System::Part& part : system.parts(field)) {
    const Relation& relation = system.relations()[part.relation];
    const auto is_ready = [&](int other) { return other == field || placed[other]; };
    if (part.role != role || !std::ranges::all_of(relation.fields(), is_ready)) continue;
    if (const std::optional<double> move = sure_move(relation, field, rest)) {
      rest.fields[field].shift += *move;
      return true;
    }
  }
  return false;
}

}  // namespace

void place_fields(const System& system, Guess& guess) {
  std::vector<bool> placed(system.field_count());
  for (int field = 0; field < system.field_count(); ++field) {
    const std::optional<double> value = mean_of_given_values(system, field, guess);
    guess.fields[field].shift = value.value_or(0);
    placed[field] = value.has_value();
  }
  const auto place_one = [&](Role role) {
    for (int field = 0; field < system.field_count(); ++field) {
      if (placed[field] || !place_by(role, system, field, placed, guess)) continue;
      placed[field] = true;
      return true;
    }
    return false;
  };
  while (place_one(Role::Observation) || place_one(Role::Condition) || place_one(Role::Own)) {
  }
}

void relax_fields(const System& system, Guess& guess) {
  const Wavenumbers constant(system.axes().size());
  for (int field = 0; field < system.field_count(); ++field) {
    if (system.is_observed(field)) continue;
    for (const System::Part& part : system.parts(field)) {
      const Relation& relation = system.relations()[part.relation];
      const bool is_mixed = part.role == Role::Condition && relation.highest_order(field) > 0;
      if (part.role != Role::Own && !is_mixed) continue;
      const Relation::Values values = relation.at(guess);
      const double pull = typical(relation.value_slopes(values, field));
      if (pull == 0) continue;
      const Wavenumbers mode = system.response_mode(field, part.relation, constant, guess);
      // A boundary moves one edge of the field's values, and so their middle by half as much.
      const double share = pull / relation.stiffness(values, field, mode) / (is_mixed ? 2 : 1);
      guess.fields[field].shift +=
          std::fmin(share, 1.0) * sure_move(relation, field, guess).value_or(0);
    }
  }
}

}  // namespace jetpinn::problem
