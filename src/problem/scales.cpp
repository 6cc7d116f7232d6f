#include "problem/scales.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "problem/scales_balance.hpp"
#include "problem/scales_growth.hpp"
#include "problem/scales_march.hpp"
#include "problem/scales_shifts.hpp"
#include "problem/scales_system.hpp"

namespace jetpinn::problem {
namespace {

using Role = System::Role;

/// The most that a scaled residual may understate the relative error that it can cause.
constexpr double kLeniency = 30;
/// How much steeper than its field a boundary layer may count in a condition's scale.
constexpr double kSteepestLayer = 10;
constexpr double kRounding = 1e-12;
/// Very long expressions get fewer points.
constexpr std::size_t kOperationsPerPass = 2'000'000;
constexpr std::size_t kFewestPoints = 8;

double positive_or(double size, double otherwise) {
  return size > 0 && std::isfinite(size) ? size : otherwise;
}

class Estimate {
 public:
  Estimate(expr::Graph graph, const ScaleRequest& request)
      : graph_(std::move(graph)), system_(graph_, request), gains_(request.fields.size(), 1) {
    guess_.fields.assign(request.fields.size(), {0, 0, Wavenumbers(request.axes.size())});
    for (const ScaleUnknown& unknown : request.unknowns) guess_.unknowns.push_back(unknown.start);
    place_fields(system_, guess_);
    system_.find_lowest_modes(guess_);
    if (const std::optional<March> marched = march(graph_, request)) {
      guess_.fields = marched->fields;
      gains_ = marched->gains;
      for (int field = 0; field < system_.field_count(); ++field) {
        double& amplitude = guess_.fields[field].amplitude;
        amplitude = request.fields[field].value_or(amplitude);
      }
      find_forcings();
    } else {
      relax_fields(system_, guess_);
      find_forcings();
      balance_fields(system_, forcings_, request.fields, guess_);
      for (int field = 0; field < system_.field_count(); ++field) {
        if (!request.fields[field]) gains_[field] = growth_of(system_, field, guess_);
        guess_.fields[field].amplitude *= gains_[field];
      }
    }
    for (int i = 0; i < std::ssize(forcings_); ++i) sizes_.push_back(largest_terms(i));
  }

  FieldScale field(int index) const {
    const FieldGuess& guess = guess_.fields[index];
    const bool shifts =
        std::isfinite(guess.shift) && std::fabs(guess.shift) > kRounding * guess.amplitude;
    return {shifts ? guess.shift : 0, positive_or(guess.amplitude, 1)};
  }

  /// Its largest terms, unless a residual of that size could do much more than they suggest.
  double equation(int index) const {
    const Relation& relation = system_.relations()[index];
    const Relation::Values values = relation.at(guess_);
    double harmful = 0;  // the residual that would move the solution by its amplitude
    for (const int field : relation.fields()) {
      const Role role = system_.role(field, index);
      if (role != Role::Own && role != Role::Condition) continue;
      const double stiffness = relation.stiffness(values, field, system_.lowest_mode(field));
      const double size =
          role == Role::Own ? guess_.fields[field].amplitude * stiffness : sizes_[index];
      harmful = std::max(harmful, size / gains_[field]);
    }
    const double size = positive_or(sizes_[index], 1);
    return std::min(size, positive_or(kLeniency * harmful, size));
  }

  /// The least change that matters as much as the largest terms of some equation.
  double unknown(int index) {
    double scale = INFINITY;
    for (int i = 0; i < std::ssize(sizes_); ++i) {
      const Relation& relation = system_.relations()[i];
      const auto leaf = std::ranges::find_if(
          relation.leaves(), [&](const Relation::Leaf& other) { return other.is_unknown(index); });
      if (leaf == relation.leaves().end()) continue;
      scale = std::min(scale, positive_or(unknown_in(i, index, leaf->slope), INFINITY));
    }
    return positive_or(scale, positive_or(std::fabs(guess_.unknowns[index]), 1));
  }

 private:
  void find_forcings() {
    for (const Relation& relation : system_.relations()) {
      forcings_.push_back(forcing_of(relation, guess_, system_.axes()));
    }
  }

  Wavenumbers mode_in(int index, int field) const {
    const Wavenumbers& own = guess_.fields[field].wavenumbers;
    const Wavenumbers usual = faster(own, system_.domain_mode());
    Wavenumbers mode = system_.response_mode(field, index, own, guess_);
    for (std::size_t a = 0; a < mode.size(); ++a) {
      mode[a] = std::min(mode[a], kSteepestLayer * usual[a]);
    }
    return mode;
  }

  double largest_terms(int index) const {
    const Relation& relation = system_.relations()[index];
    const Relation::Values values = relation.at(guess_);
    double size = forcings_[index].size;
    double smoothest = 0;  // for terms that are all derivatives along free axes
    for (const int field : relation.fields()) {
      const double amplitude = guess_.fields[field].amplitude;
      size = std::max(size, amplitude * relation.stiffness(values, field, mode_in(index, field)));
      smoothest =
          std::max(smoothest, amplitude * relation.stiffness(values, field, system_.domain_mode()));
    }
    return size > 0 ? size : smoothest;
  }

  double unknown_in(int relation_index, int index, expr::Id slope_id) {
    const Relation& relation = system_.relations()[relation_index];
    const Relation slope(graph_, slope_id, relation.term());
    const Relation::Values values = slope.at(guess_);
    const Relation::Values whole = relation.at(guess_);
    double sensitivity = typical(values.residual());
    for (const int field : slope.fields()) {
      const double stiffness = slope.stiffness(values, field, mode_in(relation_index, field));
      sensitivity = std::max(sensitivity, guess_.fields[field].amplitude * stiffness);
    }
    double scale = sizes_[relation_index] / sensitivity;
    // A coefficient that starts out small is probably meant to be small.
    for (const int field : slope.fields()) {
      for (std::size_t i = 0; i < slope.leaves().size(); ++i) {
        const Relation::Leaf& leaf = slope.leaves()[i];
        if (!leaf.is_of(field)) continue;
        const auto same = std::ranges::find_if(relation.leaves(), [&](const auto& other) {
          return other.is_field() && other.node.arguments == leaf.node.arguments;
        });
        const double doubling =
            typical(whole.slope(same - relation.leaves().begin())) / typical(values.slope(i));
        const double between = std::sqrt(doubling * sizes_[relation_index] / sensitivity);
        scale = std::fmin(scale, positive_or(between, INFINITY));
      }
    }
    // In exp() or the like, the slope itself soon changes.
    for (std::size_t i = 0; i < slope.leaves().size(); ++i) {
      if (!slope.leaves()[i].is_unknown(index)) continue;
      const double doubling = typical(values.residual()) / typical(values.slope(i));
      scale = std::fmin(scale, positive_or(doubling, INFINITY));
    }
    return scale;
  }

  expr::Graph graph_;
  System system_;
  Guess guess_;
  std::vector<double> gains_;      // by field
  std::vector<Forcing> forcings_;  // by relation
  std::vector<double> sizes_;      // by relation: its largest terms
};

std::optional<double> override_of(const ScaleTerm& term, std::size_t equation) {
  return term.overrides.empty() ? std::nullopt : term.overrides[equation];
}

}  // namespace

Scales automatic_scales(const expr::Graph& graph, const ScaleRequest& request) {
  ScaleRequest affordable = request;
  for (ScaleTerm& term : affordable.terms) {
    const std::size_t nodes = 1 + graph.postorder(term.residuals).size();
    term = thinned(std::move(term), std::max(kFewestPoints, kOperationsPerPass / nodes));
  }
  Estimate estimate(graph, affordable);
  Scales scales = unit_scales(request);
  for (int i = 0; i < std::ssize(request.fields); ++i) scales.fields[i] = estimate.field(i);
  for (int i = 0; i < std::ssize(request.unknowns); ++i) {
    if (!request.unknowns[i].override) scales.unknowns[i] = estimate.unknown(i);
  }
  int relation = 0;
  for (std::size_t t = 0; t < request.terms.size(); ++t) {
    for (std::size_t e = 0; e < scales.equations[t].size(); ++e, ++relation) {
      if (!override_of(request.terms[t], e)) scales.equations[t][e] = estimate.equation(relation);
    }
  }
  return scales;
}

Scales unit_scales(const ScaleRequest& request) {
  Scales scales;
  for (const std::optional<double>& size : request.fields) {
    scales.fields.push_back({0, size.value_or(1)});
  }
  for (const ScaleUnknown& unknown : request.unknowns) {
    scales.unknowns.push_back(unknown.override.value_or(1));
  }
  for (const ScaleTerm& term : request.terms) {
    std::vector<double>& sizes = scales.equations.emplace_back();
    for (std::size_t e = 0; e < term.residuals.size(); ++e) {
      sizes.push_back(override_of(term, e).value_or(1));
    }
  }
  return scales;
}

}  // namespace jetpinn::problem
