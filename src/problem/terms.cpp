#include "problem/terms.hpp"

#include <fmt/core.h>

#include <cmath>
#include <utility>

#include "problem/windows.hpp"

namespace jetpinn::problem {
namespace {

using Kind = Requirement::Kind;
using When = Requirement::When;

TimeStep step_of(const Statement& statement, const std::vector<Axis>& axes) {
  const int time = statement.time_axis().value();
  return {time, axes[time].low, axes[time].high};
}

class TermBuilder {
 public:
  TermBuilder(const Statement& statement, const Scales& scales, const std::vector<Axis>& axes)
      : statement_(statement),
        scales_(scales),
        axes_(axes),
        scope_(statement.scope),
        frame_(frame_of(statement, scales, axes)) {
    timing_.discrete = statement.options.stages > 0;
    if (const std::optional<int> time = statement.time_axis()) {
      const Axis& whole = statement.axes()[*time];
      const Axis& own = axes[*time];
      is_later_ = own.low > whole.low;
      if (is_later_ || own.high < whole.high) timing_.window = {own.low, own.high};
    }
  }

  std::vector<Term> build() {
    const std::optional<std::size_t> start = start_requirement(statement_);
    std::vector<Term> terms;
    for (std::size_t i = 0; i < statement_.requirements.size(); ++i) {
      const Requirement& requirement = statement_.requirements[i];
      if (requirement.kind == Kind::Equations && statement_.options.sampling.interior == 0)
        continue;
      terms.push_back(is_later_ && i == start ? ties(requirement) : stated(i));
      terms.back().requirement = i;
    }
    if (needs_continuity_term(statement_)) {
      Requirement continuity;
      continuity.name = kContinuityTerm;
      Term& term = terms.emplace_back(ties(continuity));
      if (!is_later_) {
        term.points.count = 0;
        term.sampler = {};
      }
    }
    return terms;
  }

 private:
  Term stated(std::size_t index) {
    const Requirement& requirement = statement_.requirements[index];
    Term term =
        requirement.is_data() ? on_rows(requirement) : on_place(requirement, place_of(requirement));
    term.scales = scales_.equations[index];
    const bool is_agreement = timing_.discrete && requirement.kind == Kind::Equations;
    term.lowered = lower(
        requirement, is_agreement ? agreement(term.scales)
                                  : in_time(requirement.when, scaled(requirement, term.scales)));
    return term;
  }

  /// Takes the name and the weight of `model`, and its `points` if those cover the same slice.
  Term ties(const Requirement& model) {
    const TimeStep step = step_of(statement_, axes_);
    Requirement ties;
    ties.kind = Kind::Condition;
    ties.when = When::Start;
    ties.name = model.name;
    ties.origin = model.origin;
    ties.weight = model.weight;
    ties.on = {fmt::format("t = {}", step.low), model.origin};
    const geometry::Place place(scope_, statement_.region, ties.on, timing_);
    if (model.place && model.place->dimension() == place.dimension()) {
      ties.kept_points = model.kept_points;
      ties.setting = model.setting;
    }
    Term term = on_place(ties, place);
    for (const Tie& tie : ties_of(statement_)) {
      const expr::Id so_far = graph().given(static_cast<int>(term.tied.size()));
      const expr::Id gap = graph().subtract(parse_quantity(scope_, {tie.text, {}}).id, so_far);
      const double duration = statement_.options.automatic_scales ? (step.high - step.low) / 2 : 1;
      term.scales.push_back(scales_.fields[tie.field].scale / std::pow(duration, tie.order));
      ties.equations.push_back({gap, model.origin});
      term.tied.push_back(tie.text);
    }
    term.lowered = lower(ties, in_time(ties.when, scaled(ties, term.scales)));
    return term;
  }

  geometry::Place place_of(const Requirement& requirement) {
    if (!timing_.window && !timing_.discrete) return *requirement.place;
    return {scope_, statement_.region, requirement.on, timing_};
  }

  Term on_rows(const Requirement& data) const {
    Term term;
    term.sampler = Sampler(data.observations, axes_);
    TermPoints& points = term.points;
    points.count = term.sampler.rows();
    points.kept = points.exhaustive = points.count_given = points.is_data = points.has_sigma = true;
    for (std::size_t i = 0; i < data.equations.size(); ++i) points.has_sigma &= data.has_sigma(i);
    points.place = data.observations.file;
    points.setting = data.setting;
    return term;
  }

  Term on_place(const Requirement& requirement, const geometry::Place& place) {
    Term term;
    TermPoints& points = term.points;
    points.place = requirement.on.content;
    if (place.empty()) return term;
    term.sampler = Sampler(place, axes_.size(), uses_normals(graph(), requirement));
    points.dimension = place.dimension();
    // In discrete time, a condition at one end carries the equations over the whole region.
    points.interior = points.dimension == std::ssize(axes_) - (timing_.discrete ? 1 : 0);
    points.exhaustive = points.dimension == 0;
    points.kept = points.exhaustive || requirement.kept_points;

    const Sampling& sampling = statement_.options.sampling;
    std::optional<std::size_t> count = place.is_interior() ? sampling.interior : sampling.boundary;
    points.setting = place.is_interior() ? "sampling.interior" : "sampling.boundary";
    if (requirement.kept_points) {
      count = requirement.kept_points;
      points.setting = requirement.setting;
    }
    points.count_given = count.has_value();
    points.count = points.exhaustive ? place.cell_count() : count.value_or(default_count(points));
    return term;
  }

  /// In discrete time each point stands for a whole line of stages.
  std::size_t default_count(const TermPoints& points) const {
    if (!points.interior) return 256;
    if (!timing_.discrete) return 4096;
    return points.dimension == 1 ? 256 : 1024;
  }

  /// An equation that gives a field's rate becomes one for its values, and takes its scale.
  StagedResults agreement(std::vector<double>& sizes) {
    const DiscreteTime& discrete = *statement_.discrete;
    std::vector<double> field_sizes;
    field_sizes.reserve(scales_.fields.size());
    for (const FieldScale& field : scales_.fields) field_sizes.push_back(field.scale);
    for (std::size_t i = 0; i < sizes.size(); ++i) {
      if (const std::optional<int> field = discrete.solved_for(i)) sizes[i] = field_sizes[*field];
    }
    return discrete.agreement(graph(), statement_.tableau, step_of(statement_, axes_), field_sizes,
                              sizes);
  }

  std::vector<Equation> scaled(const Requirement& requirement, const std::vector<double>& sizes) {
    std::vector<Equation> equations = requirement.equations;
    for (std::size_t i = 0; i < equations.size(); ++i) {
      const expr::Id factor = requirement.has_sigma(i)
                                  ? graph().divide(expr::kOne, sigma(graph(), i))
                                  : graph().constant(1 / sizes[i]);
      equations[i].residual = graph().multiply(factor, equations[i].residual);
    }
    return equations;
  }

  StagedResults in_time(When when, const std::vector<Equation>& equations) {
    if (!timing_.discrete) {
      StagedResults plain;
      for (const Equation& equation : equations) plain.results.push_back(equation.residual);
      return plain;
    }
    if (when == When::Throughout) return statement_.discrete->at_every_stage(graph(), equations);
    return statement_.discrete->at_end(graph(), statement_.tableau, step_of(statement_, axes_),
                                       when == When::Start ? StepEnd::Start : StepEnd::End,
                                       equations);
  }

  expr::LoweredTerm lower(const Requirement& requirement, StagedResults staged) {
    try {
      expr::LoweredTerm lowered =
          expr::lower(graph(), staged.results, frame_, expr::Purpose::Training);
      lowered.term.name = requirement.name;
      lowered.term.weight = requirement.weight;
      lowered.term.mixing = std::move(staged.mixing);
      return lowered;
    } catch (const expr::LimitError& error) {
      requirement.origin.fail(error.what());
    }
  }

  expr::Graph& graph() { return scope_.graph(); }

  const Statement& statement_;
  const Scales& scales_;
  const std::vector<Axis>& axes_;
  expr::Scope scope_;  // a copy, so that lowering leaves later quantities all their room
  expr::Frame frame_;
  geometry::Timing timing_;
  bool is_later_ = false;
};

}  // namespace

expr::Frame frame_of(const Statement& statement, const Scales& scales,
                     const std::vector<Axis>& axes) {
  expr::Frame frame;
  for (const Axis& axis : axes) frame.axes.push_back({axis.low, axis.high, axis.logarithmic});
  frame.fields.resize(statement.fields.size());
  for (const NetworkRole& network : statement.networks) {
    int output = 0;
    for (const int field : network.fields) {
      frame.fields[field] = {static_cast<int>(frame.networks.size()), output++,
                             scales.fields[field].shift, scales.fields[field].scale};
    }
    frame.networks.push_back(network.inputs);
  }
  for (std::size_t i = 0; i < statement.unknowns.size(); ++i) {
    const UnknownStatement& unknown = statement.unknowns[i];
    frame.unknowns.push_back({unknown.start, scales.unknowns[i], unknown.range});
  }
  if (statement.options.stages > 0) {
    const TimeStep step = step_of(statement, axes);
    frame.time = expr::Time::Staged;
    frame.time_axis = step.axis;
    frame.stage_times = stage_times(statement.tableau, step);
  }
  return frame;
}

std::vector<Term> build_terms(const Statement& statement, const Scales& scales,
                              const std::vector<Axis>& axes) {
  return TermBuilder(statement, scales, axes).build();
}

}  // namespace jetpinn::problem
