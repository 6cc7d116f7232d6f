#pragma once

// One Runge-Kutta step for u_t = F. The networks give q + 1 values of each field: the method's
// stages u₁…u_q, and the end value. With the weights b as row q + 1 of a, the terms are
//
//   start:      uᵢ − Δt Σⱼ aᵢⱼ Fⱼ        = u at the first time
//   end:        uᵢ − Δt Σⱼ (aᵢⱼ − bⱼ) Fⱼ = u at the last time
//   agreement:  uᵢ − Δt Σⱼ (aᵢⱼ − bⱼ) Fⱼ = the networks' end value
//
// each in the form of ir::Term: direct results, and as many that a matrix mixes.

#include <optional>
#include <string>
#include <vector>

#include "expr/graph.hpp"
#include "expr/text.hpp"
#include "problem/tableau.hpp"

namespace jetpinn::problem {

/// A residual, and the place to blame for it.
struct Equation {
  expr::Id residual = expr::kZero;
  expr::Origin origin;
};

struct StagedResults {
  std::vector<expr::Id> results;  // for expr::lower
  std::vector<double> mixing;     // for ir::Term; empty if there are only direct results
};

enum class StepEnd { Start, End };

struct TimeStep {
  int axis = 0;
  double low = 0;
  double high = 0;
};

/// The q + 1 physical times of a step's values; the last is `high`.
std::vector<double> stage_times(const Tableau& tableau, const TimeStep& step);

/// The top-level equations, solved for the fields' time derivatives. Every function takes the
/// graph that the constructor took, or a later copy of it, and may throw InputError.
class DiscreteTime {
 public:
  DiscreteTime(expr::Graph& graph, const std::vector<Equation>& equations,
               std::vector<std::string> fields, int time_axis);

  /// Whether the equations give the field's time derivative.
  bool evolves(int field) const { return rates_[field].has_value(); }
  /// The field whose time derivative a top-level equation gives, if any.
  std::optional<int> solved_for(std::size_t equation) const { return solved_for_[equation]; }

  /// The term `pde`, with one residual for each top-level equation: the agreement of one evolving
  /// field, over that field's scale, or an equation without a time derivative, over its own.
  StagedResults agreement(expr::Graph& graph, const Tableau& tableau, const TimeStep& step,
                          const std::vector<double>& field_scales,
                          const std::vector<double>& equation_scales) const;

  /// Conditions or data at one end of the step, written as in continuous time, with their scales,
  /// sigmas and masks: `select(mask, (u - observed)/scale, 0)` masks both parts.
  StagedResults at_end(expr::Graph& graph, const Tableau& tableau, const TimeStep& step,
                       StepEnd end, const std::vector<Equation>& equations) const;

  /// Conditions that hold at every stage, with F in place of any time derivative.
  StagedResults at_every_stage(expr::Graph& graph, const std::vector<Equation>& equations) const;

 private:
  expr::Id without_rates(expr::Graph& graph, expr::Id id, const expr::Origin& origin) const;

  std::vector<std::string> fields_;
  int time_axis_;
  std::vector<expr::Id> residuals_;             // of the top-level equations
  std::vector<std::optional<int>> solved_for_;  // by equation: a field
  std::vector<std::optional<expr::Id>> rates_;  // by field: F
};

}  // namespace jetpinn::problem
