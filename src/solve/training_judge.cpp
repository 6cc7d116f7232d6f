#include "solve/training_judge.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "network/initialization.hpp"
#include "solve/point_sets.hpp"
#include "solve/trained_model.hpp"
#include "solve/training_diagnosis.hpp"
#include "solve/training_strategy.hpp"

namespace jetpinn::solver {
namespace {

constexpr backend::VectorId kParameters = 0;
constexpr double kShareOfUntrained = 1e-2;
constexpr double kLeastVariation = 1e-5;  // so that a field that is truly constant can converge

/// The smallest of the fields' standard deviations over the domain.
double least_variation(const TrainedModel& model) {
  const std::vector<double> points = covering_points(model.problem);
  double least = HUGE_VAL;
  for (const std::string& field : model.problem.fields()) {
    const std::vector<double> values = Evaluator(model, {field}, 1)(points);
    const auto count = static_cast<double>(values.size());
    const double mean = std::accumulate(values.begin(), values.end(), 0.0) / count;
    double squares = 0;
    for (const double value : values) squares += (value - mean) * (value - mean);
    least = std::min(least, std::sqrt(squares / count));
  }
  return least;
}

}  // namespace

Judge::Judge(const problem::Problem& problem, std::unique_ptr<backend::Backend> backend)
    : problem_(problem),
      backend_(std::move(backend)),
      tolerance_(problem.plan().tolerance),
      missing_condition_(problem.missing_condition()) {
  backend_->reserve_vectors(kParameters + 1);
  const bool by_default = !tolerance_ && problem.plan().stages.empty();
  if (!tolerance_ && !by_default) return;

  // A term that is undefined at zero does not keep a network from coming close to it.
  const double negligible = tolerance_.value_or(kDefaultTolerance * kLeastVariation);
  zero_is_a_solution_ =
      std::ranges::none_of(fresh_losses(std::vector<double>(problem.model().parameter_count)),
                           [&](double loss) { return std::sqrt(loss) > negligible; });
  if (by_default) {
    tolerance_ = kDefaultTolerance;
    untrained_ = untrained_residuals();
  }
}

std::vector<double> Judge::untrained_residuals() {
  constexpr int kNetworks = 4;  // one alone may happen to be nearly flat
  std::vector<double> residuals(problem_.model().terms.size());
  for (int seed = 0; seed < kNetworks; ++seed) {
    const auto losses = losses_on_same_points(network::initial_parameters(problem_.model(), seed));
    for (std::size_t term = 0; term < losses.size(); ++term) {
      residuals[term] += (std::isfinite(losses[term]) ? std::sqrt(losses[term]) : 1) / kNetworks;
    }
  }
  return residuals;
}

ir::Points Judge::latest_draw(int term) const {
  // Enough points to find a thin layer that a small batch misses, and few enough to be quick.
  constexpr std::size_t kFewest = 1 << 14;
  const std::size_t fewest = std::min(kFewest, 8 * kFewest / problem_.model().terms.size());
  const problem::TermPoints& points = problem_.term_points(term);
  const std::size_t count =
      points.exhaustive ? points.count : std::clamp(2 * points.count, fewest, kMostFreshPoints);
  return problem_.sample(term,
                         {problem_.plan().seed, problem::Stream::Validation, draws_ - 1, 1, count});
}

std::vector<double> Judge::fresh_losses(const std::vector<double>& parameters) {
  ++draws_;
  for (int term = 0; term < std::ssize(problem_.model().terms); ++term) {
    backend_->set_points(term, latest_draw(term));
  }
  return losses_on_same_points(parameters);
}

std::vector<double> Judge::losses_on_same_points(const std::vector<double>& parameters) {
  backend_->write(kParameters, parameters);
  return backend_->losses(kParameters);
}

bool Judge::is_worth_judging(const std::vector<double>& losses) const {
  if (!can_converge()) return false;
  for (std::size_t term = 0; term < losses.size(); ++term) {
    if (!(std::sqrt(losses[term]) <= bound(term, 1))) return false;
  }
  return true;
}

double Judge::bound(std::size_t term, double variation) const {
  const double tolerance = tolerance_.value_or(1);
  if (untrained_.empty() || untrained_[term] == 0) return tolerance;
  return std::min(tolerance, kShareOfUntrained * untrained_[term] *
                                 std::clamp(variation, kLeastVariation, 1.0));
}

Verdict Judge::judge(const std::vector<double>& parameters) {
  Verdict verdict{fresh_losses(parameters), false, {}, {}};
  const double variation = untrained_.empty() ? 1 : least_variation({problem_, parameters});
  int worst = 0;
  double worst_excess = 0;
  for (int term = 0; term < std::ssize(verdict.losses) && !verdict.fault; ++term) {
    const double excess = std::sqrt(verdict.losses[term]) / bound(term, variation);
    if (excess <= worst_excess) continue;
    worst = term;
    worst_excess = excess;
    if (std::isfinite(verdict.losses[term])) continue;
    verdict.fault =
        find_non_finite_residual(problem_, *backend_, kParameters, term, latest_draw(term))
            .value_or("the loss overflows");
  }
  verdict.converged = can_converge() && worst_excess <= 1;
  verdict.assessment =
      fmt::format("the worst RMS residual on fresh points is {:.2e} ({})",
                  std::sqrt(verdict.losses[worst]), problem_.model().terms[worst].name);
  if (missing_condition_) {
    verdict.assessment += ", but the solution is not unique: " + *missing_condition_;
  } else if (zero_is_a_solution_) {
    verdict.assessment +=
        ", but that proves nothing, since zero would meet the tolerance too: add a condition that "
        "rules zero out, or tighten the tolerance";
  } else if (tolerance_) {
    const double limit = bound(worst, variation);
    verdict.assessment += fmt::format(
        ", {} the tolerance {:.2e}{}", verdict.converged ? "within" : "above", limit,
        limit < *tolerance_ ? ", tightened because this term or a field is small in its units"
                            : "");
  }
  return verdict;
}

}  // namespace jetpinn::solver
