#include "solve/training/search.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <climits>
#include <cmath>
#include <utility>

#include "network/growth.hpp"
#include "solve/training/defaults.hpp"
#include "solve/training/sensitivity.hpp"
#include "solve/training/trials.hpp"

namespace jetpinn::solver {
namespace {

constexpr int kStepsPerReview = 10;

std::string describe(const problem::Problem& problem, const CornerFading::Corner& corner) {
  std::vector<std::string> parts;
  for (std::size_t axis = 0; axis < corner.size(); ++axis) {
    if (std::isnan(corner[axis])) continue;
    parts.push_back(fmt::format("{} = {:.6g}", problem.axes()[axis].name, corner[axis]));
  }
  return fmt::format("{}", fmt::join(parts, ", "));
}

}  // namespace

Search::Search(const problem::Problem& problem, Journal& journal)
    : problem_(problem), journal_(journal), plan_(problem.plan()) {
  adopt(best_start(problem, {}, plan_.seed, journal, spent_));
  fade_corners();
}

Search::Search(const problem::Problem& problem, const Outcome& previous, Journal& journal)
    : problem_(problem), journal_(journal), plan_(problem.plan()) {
  DescentState state{.batch = previous.state.batch, .fading = previous.state.fading};
  adopt(std::make_unique<Attempt>(problem, 0 ? std::vector<double>() : previous.window.parameters,
                                  0, state, journal));
}

void Search::adopt(std::unique_ptr<Attempt> attempt) {
  if (attempt_) spent_ += attempt_->multiply_adds();
  attempt_ = std::move(attempt);
  probe_.emplace(attempt_->problem());
  values_ = probe_->values(attempt_->latest());
  scores_ = {attempt_->score()};
}

double Search::tolerance() const {
  const bool is_coarse = is_noisy_ || plan_.precision == ir::Precision::F32;
  return plan_.tolerance.value_or(is_coarse ? kCoarseTolerance : kDefaultTolerance);
}

Search::Pause Search::run(double budget, int widest) {
  while (!journal_.stop() && !attempt_->fault()) {
    if (spent() >= budget) return Pause::OutOfWork;
    attempt_->iterate(kStepsPerReview);
    if (is_done()) break;
    if (relax_data() || !has_stalled() || fade_corners() || widen(budget, widest)) continue;
    // The last size gets more patience.
    const std::size_t half = scores_.size() / 2;
    if (widest < INT_MAX || (half >= 5 && scores_.back() > 0.8 * scores_[half]))
      return Pause::Stalled;
  }
  return Pause::Done;
}

bool Search::is_done() {
  // The fields move by about their error from one review to the next. By default that must be well
  // below a millionth, where precision and noise allow.
  const double kLeastChange = 5e-7;
  const std::vector<double> before = std::exchange(values_, probe_->values(attempt_->latest()));
  const double change = probe_->relative_change(before, values_);
  const bool is_steady =
      plan_.tolerance || tolerance() > kDefaultTolerance || change <= kLeastChange;
  const bool is_fitted = fit_.has_settled(problem_, attempt_->best_losses(), journal_.steps());
  const double residual = worst_residual(problem_, attempt_->best_losses());
  if (!is_steady || !is_fitted || !(residual <= std::min(tolerance(), next_verdict_at_)))
    return false;

  const Window best = attempt_->best();
  const Verdict verdict =
      Judge(best.problem, journal_).judge(best.parameters, tolerance(), attempt_->state());
  next_verdict_at_ = residual / std::clamp(verdict.excess, 1.2, 2.0);
  if (verdict.converged || verdict.hopeless) verdict_ = verdict;
  return verdict_.has_value();
}

bool Search::has_stalled() {
  const std::size_t kReviews = 3;
  scores_.push_back(attempt_->score());
  return scores_.size() > kReviews && 1.7 * scores_.back() > scores_.end()[-1 - kReviews];
}

bool Search::fade_corners() {
  constexpr double kLeastShare = 0.15;
  if (attempt_->score() < kCoarseTolerance || journal_.stop()) return false;
  DescentState state{.batch = attempt_->state().batch, .fading = attempt_->state().fading};
  const std::size_t known = state.fading.corners().size();
  for (const CornerFading::Corner& corner : problem_.corners()) {
    if (state.fading.has(corner) || !(attempt_->share_near(corner) >= kLeastShare)) continue;
    state.fading.add(corner);
    journal_.decide(fmt::format("the residual gathers at the corner {}, so it is faded there",
                                describe(problem_, corner)));
  }
  if (state.fading.corners().size() == known) return false;
  adopt(best_start(problem_, state, plan_.seed, journal_, spent_));
  return true;
}

bool Search::relax_data() {
  constexpr double kLeastWeight = 1e-6;
  const bool is_met = worst_residual(problem_, attempt_->best_losses()) <= tolerance();
  if (!fit_.is_at_noise() || is_met || attempt_->state().data_weight < kLeastWeight) return false;
  if (!std::exchange(is_noisy_, true)) {
    journal_.decide(
        "the fit to the data has levelled off, as it does on noise, so the equations now count "
        "more");
  }
  if (scores_.size() < 2) return scores_.push_back(0), true;
  attempt_->relax_data();
  scores_ = {attempt_->score()};
  return true;
}

bool Search::widen(double budget, int widest) {
  const double kLeastSteps = 60;  // that a wider network needs to repay its cost
  const Window narrow = attempt_->best();
  std::vector<network::Architecture> architectures = narrow.problem.architectures();
  int width = 0;
  for (network::Architecture& each : architectures) {
    if (each.free_size) width = std::max(width, each.width += each.width / 4);
  }
  if (width == 0 || width > widest) return false;
  const problem::Problem wide = narrow.problem.with_architectures(architectures);
  const double cost = iteration_cost(wide).multiply_adds;
  if (spent() + kLeastSteps * cost > budget || !jacobian_is_affordable(wide)) return false;

  journal_.decide(fmt::format(
      "progress has slowed at a residual of {:.1e}, so the width grows to {} ({} parameters)",
      attempt_->score(), width, wide.model().parameter_count));
  std::vector<double> parameters =
      network::widened(narrow.problem.model(), narrow.parameters, wide.model(), plan_.seed + width);
  adopt(std::make_unique<Attempt>(wide, std::move(parameters), 0, attempt_->state(), journal_));
  return true;
}

Outcome Search::finish(Pause pause) {
  const Window best = attempt_->best();
  Verdict verdict;
  if (verdict_) {
    verdict = *verdict_;
  } else {
    verdict = Judge(best.problem, journal_).judge(best.parameters, tolerance(), attempt_->state());
    fit_.qualify(verdict);
  }
  if (attempt_->fault()) verdict.fault = attempt_->fault();
  attempt_->add_histograms();
  return {best, verdict, pause == Pause::OutOfWork ? Ending::StepsDone : Ending::Stalled,
          attempt_->state()};
}

}  // namespace jetpinn::solver
