#include "problem/scales_balance.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <utility>

namespace jetpinn::problem {
namespace {

using Role = System::Role;

constexpr int kNoField = -1;
constexpr double kNearlyLinear = 2;     // the growth of the stiffness that is not worth a search
constexpr double kBelowLinear = 1e-30;  // how far the search goes below the linear answer
constexpr double kAnyAmplitude = 1e100;
constexpr int kRoughHalvings = 10;
constexpr int kExactHalvings = 56;  // without a linear answer, only the root is free of units

/// A forcing, or another field's terms.
struct Drive {
  double size = 0;
  Wavenumbers wavenumbers;
  int field = kNoField;
};

struct Response {
  double amplitude = 0;
  Wavenumbers wavenumbers;
  int field = kNoField;  // that drives it
};

Response largest(const std::vector<Response>& responses) {
  return responses.empty() ? Response{} : std::ranges::max(responses, {}, &Response::amplitude);
}

/// Like the stiffness, but of the largest term alone: a sum would count u·u_x twice.
double dominant_term(const Relation& relation, const Relation::Values& values, int field,
                     const Wavenumbers& wavenumbers) {
  std::map<expr::Partial, double> terms;  // an integral's sites add up
  double dominant = 0;
  for (std::size_t i = 0; i < relation.leaves().size(); ++i) {
    const Relation::Leaf& leaf = relation.leaves()[i];
    if (!leaf.is_of(field)) continue;
    terms[leaf.node.partial()] += typical(values.slope(i)) * leaf.factor(wavenumbers);
    dominant = std::max(dominant, terms[leaf.node.partial()]);
  }
  return dominant;
}

/// The amplitude at which the field's terms, linear or not, have the given size; 0 if none has.
double amplitude_for(double size, const Relation& relation, int field, const Wavenumbers& mode,
                     Guess guess) {
  const auto stiffness = [&](double amplitude) {
    guess.fields[field].amplitude = amplitude;
    guess.fields[field].wavenumbers = mode;
    return relation.stiffness(relation.at(guess), field, mode);
  };
  const double linear = size / stiffness(0);
  const bool has_linear = linear > 0 && std::isfinite(linear);
  double high = has_linear ? linear : kAnyAmplitude;
  if (high * stiffness(high) < kNearlyLinear * size) return has_linear ? linear : 0;
  double low = has_linear ? linear * kBelowLinear : 1 / kAnyAmplitude;
  for (int i = 0; i < (has_linear ? kRoughHalvings : kExactHalvings); ++i) {
    const double middle = std::sqrt(low) * std::sqrt(high);
    (middle * stiffness(middle) < size ? low : high) = middle;
  }
  return high;
}

class Balance {
 public:
  Balance(const System& system, const std::vector<Forcing>& forcings,
          const std::vector<std::optional<double>>& overrides, Guess& guess)
      : system_(system),
        forcings_(forcings),
        overrides_(overrides),
        guess_(guess),
        sources_(system.field_count()),
        by_bounds_(system.field_count()) {}

  void run() {
    sweep();
    // The second sweep lets fields feel those that come after them.
    while ((system_.field_count() > 1 && sweep()) || admit_bounds()) {
    }
    for (int field = 0; field < system_.field_count(); ++field) {
      if (is_known(field) && is_enclosed(field)) drain(field);
    }
    for (int field = 0; field < system_.field_count(); ++field) {
      FieldGuess& guess = guess_.fields[field];
      if (guess.amplitude > 0) continue;
      guess.amplitude = guess.shift != 0 ? std::fabs(guess.shift) : 1;
      guess.wavenumbers = faster(system_.lowest_mode(field), system_.domain_mode());
    }
  }

 private:
  bool is_known(int field) const { return guess_.fields[field].amplitude > 0; }

  /// Whether a further field became known.
  bool sweep() {
    bool found = false;
    for (int field = 0; field < system_.field_count(); ++field) {
      const bool was_known = is_known(field);
      estimate(field);
      found |= !was_known && is_known(field);
    }
    return found;
  }

  /// Lets one field that nothing drives be as large as the other equations allow.
  bool admit_bounds() {
    for (int field = 0; field < system_.field_count(); ++field) {
      if (is_known(field)) continue;
      by_bounds_[field] = true;
      estimate(field);
      if (is_known(field)) return true;
    }
    return false;
  }

  /// The guess without the field, and without those whose estimates rest on it.
  Guess independent_of(int field) const {
    Guess others = guess_;
    for (int other = 0; other < system_.field_count(); ++other) {
      if (other == field || sources_[other].contains(field)) others.fields[other].amplitude = 0;
    }
    return others;
  }

  std::vector<Drive> drives(int index, const Guess& others) const {
    const Relation& relation = system_.relations()[index];
    const Forcing& forcing = forcings_[index];
    std::vector<Drive> found = {{forcing.level, Wavenumbers(system_.axes().size())},
                                {forcing.swing, forcing.wavenumbers}};
    std::optional<Relation::Values> values;
    for (const int other : relation.fields()) {
      const FieldGuess& guess = others.fields[other];
      if (guess.amplitude == 0) continue;
      if (!values) values = relation.at(others);
      const double size =
          guess.amplitude * dominant_term(relation, *values, other, guess.wavenumbers);
      found.push_back({size, guess.wavenumbers, other});
    }
    std::erase_if(found, [](const Drive& drive) { return drive.size == 0; });
    return found;
  }

  std::vector<Response> responses(int field, int index, const Guess& others) const {
    const Relation& relation = system_.relations()[index];
    std::vector<Response> found;
    for (const Drive& drive : drives(index, others)) {
      Wavenumbers mode = system_.response_mode(field, index, drive.wavenumbers, others);
      double amplitude = amplitude_for(drive.size, relation, field, mode, others);
      if (amplitude == 0) {
        mode = faster(mode, system_.domain_mode());
        amplitude = amplitude_for(drive.size, relation, field, mode, others);
      }
      if (amplitude > 0) found.push_back({amplitude, std::move(mode), drive.field});
    }
    return found;
  }

  void estimate(int field) {
    const Guess others = independent_of(field);
    const bool observed = system_.is_observed(field) && !by_bounds_[field];
    std::vector<Response> direct;
    std::vector<Response> coupled;  // by other fields, through its own equations
    std::vector<Response> bounds;   // no term can be much larger than all the others
    std::vector<Response> fluxes;   // the same, on a boundary or an interface
    for (const System::Part& part : system_.parts(field)) {
      const bool interior = part.role == Role::Own || part.role == Role::Other;
      if (observed && interior) continue;
      const std::vector<Response> found = responses(field, part.relation, others);
      if (part.role == Role::Other) {
        if (!found.empty()) bounds.push_back(largest(found));
        continue;
      }
      const bool is_flux = system_.relations()[part.relation].highest_order(field) > 0;
      const bool is_sideways = !interior && system_.is_sideways(field, part.relation);
      for (const Response& response : found) {
        const bool by_field = response.field != kNoField;
        if (interior) {
          (by_field ? coupled : direct).push_back(response);
        } else {
          (is_sideways || (by_field && is_flux) ? fluxes : direct).push_back(response);
        }
      }
    }
    const auto tightest = std::ranges::min_element(bounds, {}, &Response::amplitude);
    // What is itself only inferred, as a pressure is, does not outweigh given values and forcings.
    if (!direct.empty()) {
      std::erase_if(coupled, [&](const Response& r) { return !sources_[r.field].empty(); });
    }
    for (Response& response : coupled) {
      // Two fields that drive each other oscillate, faster than either estimate assumes.
      if (!bounds.empty() && tightest->amplitude < response.amplitude) {
        response.amplitude = std::sqrt(response.amplitude) * std::sqrt(tightest->amplitude);
      }
      direct.push_back(response);
    }
    if (direct.empty() && by_bounds_[field]) {
      direct = bounds.empty() ? fluxes : std::vector{*tightest};
    }
    adopt(field, direct);
  }

  /// Whether only other fields hold the field's values, once it has started.
  bool is_enclosed(int field) const {
    const std::vector<Axis>& axes = system_.axes();
    const auto time = static_cast<int>(std::ranges::find_if(axes, &Axis::is_time) - axes.begin());
    return std::ranges::none_of(system_.parts(field), [&](const System::Part& part) {
      const Relation& relation = system_.relations()[part.relation];
      if (part.role != Role::Condition) return part.role == Role::Observation;
      if (time < std::ssize(axes) && !varies_along(relation.term(), axes, time)) return false;
      return relation.fields().size() == 1 &&
             typical(relation.value_slopes(relation.at(guess_), field)) > 0;
    });
  }

  /// How far its sources would raise the field if nothing left it; 0 without any.
  double insulated_rise(int field) const {
    Wavenumbers mode = system_.lowest_mode(field);
    for (std::size_t a = 0; a < mode.size(); ++a) {
      if (system_.axes()[a].is_space()) mode[a] = 0;
    }
    double rise = 0;
    for (const System::Part& part : system_.parts(field)) {
      const double source = forcings_[part.relation].level;
      if (part.role != Role::Own || source == 0) continue;
      const double amplitude =
          amplitude_for(source, system_.relations()[part.relation], field, mode, guess_);
      rise = std::max(rise, amplitude > 0 ? amplitude : HUGE_VAL);
    }
    return rise;
  }

  /// An enclosed source must leave through its neighbours, however poorly they conduct, and lifts
  /// its own field along with them: a wire in its insulation.
  void drain(int field) {
    const double rise = insulated_rise(field);
    if (rise == 0) return;
    double lift = 0;
    for (const System::Part& part : system_.parts(field)) {
      const Relation& flux = system_.relations()[part.relation];
      if (part.role != Role::Condition || flux.highest_order(field) == 0) continue;
      for (const int other : flux.fields()) {
        if (other == field || flux.highest_order(other) == 0 || !is_tied(field, other)) continue;
        for (const Response& response : responses(other, part.relation, independent_of(other))) {
          if (response.field != field) continue;
          const double needed = std::min(response.amplitude, rise);
          raise(other, needed);
          lift = std::max(lift, needed);
        }
      }
    }
    raise(field, lift);
  }

  /// Whether a condition ties the values of two fields that share no interior equation.
  bool is_tied(int field, int other) const {
    bool tied = false;
    for (const System::Part& part : system_.parts(field)) {
      const Relation& relation = system_.relations()[part.relation];
      if (std::ranges::count(relation.fields(), other) == 0) continue;
      if (part.role != Role::Condition) return false;
      tied |= relation.highest_order(other) == 0;
    }
    return tied;
  }

  void raise(int field, double amplitude) {
    if (overrides_[field] || !is_known(field) || system_.is_observed(field)) return;
    guess_.fields[field].amplitude = std::max(guess_.fields[field].amplitude, amplitude);
  }

  void adopt(int field, const std::vector<Response>& responses) {
    const Response main = largest(responses);
    if (main.amplitude == 0 && !overrides_[field]) return;
    FieldGuess& guess = guess_.fields[field];
    guess.amplitude = overrides_[field].value_or(main.amplitude);
    guess.wavenumbers = system_.lowest_mode(field);
    for (Response response : responses) {
      for (double& wavenumber : response.wavenumbers) {
        wavenumber *= response.amplitude / main.amplitude;
      }
      guess.wavenumbers = faster(guess.wavenumbers, response.wavenumbers);
    }
    if (main.field == kNoField || overrides_[field]) return;
    sources_[field].insert(main.field);
    sources_[field].insert(sources_[main.field].begin(), sources_[main.field].end());
  }

  const System& system_;
  const std::vector<Forcing>& forcings_;
  const std::vector<std::optional<double>>& overrides_;
  Guess& guess_;
  std::vector<std::set<int>> sources_;  // by field: those on which its estimate rests
  std::vector<bool> by_bounds_;
};

}  // namespace

void balance_fields(const System& system, const std::vector<Forcing>& forcings,
                    const std::vector<std::optional<double>>& overrides, Guess& guess) {
  Balance(system, forcings, overrides, guess).run();
}

}  // namespace jetpinn::problem
