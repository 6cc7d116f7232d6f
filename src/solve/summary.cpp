#include "solve/summary.hpp"

#include "problem/options.hpp"
#include "solve/names.hpp"
#include "solve/trained_model.hpp"

namespace jetpinn {
namespace solver {
namespace {

WorstResidual named(const WorstPoint& worst, const problem::Problem& problem) {
  WorstResidual result{problem.model().terms[worst.term].name, {}, worst.residual};
  for (std::size_t axis = 0; axis < worst.coordinates.size(); ++axis) {
    result.coordinates.push_back({problem.axes()[axis].name, worst.coordinates[axis]});
  }
  return result;
}

WindowSummary summarize(const problem::Problem& window) {
  WindowSummary summary;
  if (const std::optional<std::size_t> time = time_axis(window)) {
    summary.time = {window.axes()[*time].low, window.axes()[*time].high};
  }
  summary.parameters = window.model().parameter_count;
  for (const network::Architecture& a : window.architectures()) {
    summary.networks.push_back({problem::network_kinds().word(a.kind), a.width, a.depth,
                                problem::activations().word(a.activation), a.fourier.features});
  }
  return summary;
}

}  // namespace

std::vector<UnknownSummary> unknowns_of(const Window& window) {
  std::vector<UnknownSummary> unknowns;
  for (const problem::Unknown& unknown : window.problem.unknowns()) {
    const double value = unknown.mapped(window.parameters[unknown.parameter]).value;
    unknowns.push_back({unknown.name, value, {}, unknown.scale});
  }
  return unknowns;
}

Summary summarize(const problem::Problem& problem, const TrainingResult& result,
                  const Machine& machine) {
  Summary summary;
  summary.ending = result.ending;
  summary.explanation = result.explanation;
  summary.tolerance = result.tolerance;
  summary.steps = result.steps;
  summary.seconds = result.seconds;
  summary.device = machine.is_cuda ? "cuda" : "cpu";
  summary.precision = name_of(problem.plan().precision);
  summary.threads = machine.threads;
  summary.ranks = machine.ranks;
  summary.seed = problem.plan().seed;
  for (int term = 0; term < std::ssize(problem.model().terms); ++term) {
    summary.terms.push_back({problem.model().terms[term].name, result.fresh_losses[term],
                             result.history.back().weights[term], problem.equation_scales(term)});
  }
  for (std::size_t k = 0; k < problem.fields().size(); ++k) {
    const problem::FieldScale& field = problem.field_scales()[k];
    summary.fields.push_back({problem.fields()[k], field.shift, field.scale});
  }
  summary.unknowns = unknowns_of(result.windows.back());
  for (std::size_t k = 0; k < result.standard_errors.size(); ++k) {
    summary.unknowns[k].standard_error = result.standard_errors[k];
  }
  if (result.worst_point) summary.worst_point = named(*result.worst_point, problem);
  for (const Window& window : result.windows) {
    summary.windows.push_back(summarize(window.problem));
    summary.parameters += summary.windows.back().parameters;
  }
  summary.decisions = result.decisions;
  return summary;
}

}  // namespace solver

std::string to_string(Ending ending) {
  switch (ending) {
    case Ending::Converged:
      return "converged";
    case Ending::StepsDone:
      return "steps_done";
    case Ending::Stalled:
      return "stalled";
    case Ending::OutOfTime:
      return "out_of_time";
    case Ending::Interrupted:
      return "interrupted";
    case Ending::NonFinite:
      break;
  }
  return "non_finite";
}

}  // namespace jetpinn
