#include "solve/training/search.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "network/growth.hpp"
#include "solve/training/defaults.hpp"

#include "solve/training/diagnosis.hpp"
#include "solve/training/trials.hpp"

namespace jetpinn::solver {
namespace {

constexpr int kStepsPerReview = 10;
constexpr double kLost = 2e-2;      // a residual that is no solution at all
constexpr double kRelaxation = 30;  // by which noisy data's weight falls at a time

double observations(const problem::Problem& problem) {
  double count = 0;
  for (int term = 0; term < std::ssize(problem.model().terms); ++term) {
    const problem::TermPoints& points = problem.term_points(term);
    if (points.is_data) count += static_cast<double>(points.count);
  }
  return count;
}

}  // namespace

Search::Search(const problem::Problem& problem, Journal& journal)
    : problem_(problem), journal_(journal), plan_(problem.plan()) {
  adopt(best_start(problem, {}, plan_.seed, journal, spent_));
  // The strongest singularity can hide the others.
  while (fade_corners()) continue;
}

Search::Search(const problem::Problem& problem, const Outcome& previous, Journal& journal)
    : problem_(problem), journal_(journal), plan_(problem.plan()) {
  DescentState state{.batch = previous.state.batch, .fading = previous.state.fading};
  adopt(std::make_unique<Attempt>(problem, previous.window.parameters, 0, state, journal));
}

void Search::adopt(std::unique_ptr<Attempt> attempt) {
  if (attempt_) spent_ += attempt_->multiply_adds();
  attempt_ = std::move(attempt);
  probe_.emplace(attempt_->problem());
  values_.clear();
  scores_.clear();
  reviewed_at_ = -1;
  is_exact_ = false;
}

double Search::tolerance() const {
  // A faded residual says less about the error.
  return plan_.tolerance.value_or(
      attempt_->state().fading.corners().empty() ? kDefaultTolerance : kDefaultTolerance / 10);
}

Search::Pause Search::run(double budget, bool may_widen) {
  while (!verdict_ && !journal_.stop() && !attempt_->fault() && !is_done()) {
    if (spent() >= budget) return Pause::OutOfWork;
    const bool is_slow = has_slowed();
    const bool has_acted =
        weigh_data(is_slow) ||
        (is_slow && (fade_corners() || (may_widen && (restart() || widen(budget)))));
    if (is_slow && !has_acted && (!may_widen || has_stalled())) return Pause::Stalled;
    attempt_->iterate(kStepsPerReview);
  }
  return Pause::Done;
}

bool Search::is_done() {
  // The fields move by about their error from one review to the next. By default that must be well
  // below a millionth, where precision and noise allow.
  constexpr double kLeastChange = 3e-7;
  if (std::exchange(reviewed_at_, attempt_->iterations()) == attempt_->iterations()) return false;
  const std::vector<double> before = std::exchange(values_, probe_->values(attempt_->latest()));
  const double change = before.empty() ? HUGE_VAL : probe_->relative_change(before, values_);
  const bool is_fitted = fit_.has_settled(problem_, attempt_->best_losses(), journal_.steps());
  const double residual = worst_residual(problem_, attempt_->best_losses());
  const bool polishes = !plan_.tolerance && !is_noisy_ && plan_.precision == ir::Precision::F64;
  const bool is_steady = !polishes ||
                         (change <= kLeastChange && residual <= kDefaultTolerance / 10) ||
                         residual < kLeastChange / 5;
  if (!is_steady || !is_fitted || !(residual <= std::min(tolerance(), next_verdict_at_)))
    return false;

  const Window best = attempt_->best();
  const Verdict verdict =
      Judge(best.problem, journal_).judge(best.parameters, tolerance(), attempt_->state());
  next_verdict_at_ = residual / std::clamp(verdict.excess, 1.2, 2.0);
  if (verdict.converged || verdict.hopeless) verdict_ = verdict;
  return verdict_.has_value();
}

bool Search::has_stalled() const {
  // A plateau far from any solution often ends suddenly.
  const std::size_t fewest_reviews = attempt_->score() > kLost ? 50 : 10;
  constexpr double kLeastFall = 0.7;  // over the second half of them
  return scores_.size() >= fewest_reviews &&
         scores_.back() > kLeastFall * scores_[scores_.size() / 2];
}

bool Search::has_slowed() {
  constexpr std::size_t kReviews = 3;
  constexpr double kLeastGain = 1.7;
  scores_.push_back(attempt_->score());
  return scores_.size() > kReviews && kLeastGain * scores_.back() > scores_.end()[-1 - kReviews];
}

bool Search::fade_corners() {
  // Until a network has formed a jump at all, its residual lies further around it.
  const auto is_singular = [&](const CornerFading::Corner& corner) {
    return attempt_->share_near(corner, 0.1) >= 0.15 ||
           (attempt_->score() > kLost && attempt_->share_near(corner, 0.25) >= 0.2);
  };
  if (attempt_->score() < kDefaultTolerance || journal_.stop()) return false;
  DescentState state{.batch = attempt_->state().batch, .fading = attempt_->state().fading};
  const std::size_t known = state.fading.corners().size();
  for (const CornerFading::Corner& corner : problem_.corners()) {
    if (state.fading.has(corner) || !is_singular(corner)) continue;
    state.fading.add(corner);
    journal_.decide(fmt::format("the residual gathers at the corner {}, so it is faded there",
                                describe_point(problem_, corner)));
  }
  if (state.fading.corners().size() == known) return false;
  std::unique_ptr<Attempt> faded = best_start(problem_, state, plan_.seed, journal_, spent_);
  if (journal_.stop() && faded->score() > attempt_->score()) return false;
  adopt(std::move(faded));
  fit_ = {};
  is_noisy_ = false;
  return true;
}

bool Search::weigh_data(bool is_slow) {
  // The data bend the equations in proportion to their weight. If the residual stays up at this
  // one, the networks are too small, and a lower weight would only trade the fit for it. The
  // noise of a few observations bends them more.
  const double least_weight = 20 * tolerance() * std::min(1.0, observations(problem_) / 1000);
  if (!has_data(problem_) || is_exact_) return false;
  if (is_noisy_) {
    const double weight = attempt_->state().data_weight;
    const bool is_met = worst_residual(problem_, attempt_->best_losses()) <=
                        std::min(tolerance(), next_verdict_at_);
    if (is_met || weight < least_weight || scores_.size() < 2 || has_left_the_data()) return false;
    attempt_->set_data_weight(weight / kRelaxation);
  } else if (!(is_slow || fit_.is_level()) || !test_for_noise()) {
    return false;
  }
  scores_.clear();
  return true;
}

/// Noise cannot be fitted, so that fit is hardly worse for counting less. A fit that the networks'
/// size limits is, or else its residuals are smooth.
bool Search::test_for_noise() {
  constexpr double kMostRise = 1.5;
  const Window best = attempt_->best();
  const DataMisfit misfit =
      Judge(best.problem, journal_).judge(best.parameters, {}, attempt_->state()).misfit;
  is_exact_ = misfit.smooth > 0 || misfit.gross;
  if (is_exact_) return false;
  const double before = data_residual(problem_, attempt_->best_losses());
  attempt_->set_data_weight(1 / kRelaxation);
  attempt_->iterate(kStepsPerReview);
  const double after = data_residual(problem_, attempt_->best_losses());
  if (journal_.stop()) return false;
  // A few noisy observations can be fitted by bending the equations. But then a wider network does
  // no better.
  const bool has_floor = after < kMostRise * before || kMostRise * after > relaxed_fit_;
  relaxed_fit_ = after;
  is_noisy_ = has_floor && after > kDefaultTolerance;
  is_exact_ = !is_noisy_;
  if (is_noisy_) {
    journal_.decide(
        fmt::format("the data are fitted down to their noise ({:.1e}, scaled), so from here on the "
                    "equations count more",
                    after));
  } else {
    attempt_->set_data_weight(1);
    attempt_->iterate(kStepsPerReview / 2);
  }
  return is_noisy_;
}

bool Search::has_left_the_data() const {
  if (!is_noisy_) return false;
  // The fewer they are, the more of their noise the first fit will have taken in.
  const double most_rise = std::clamp(1 + 10 / std::sqrt(observations(problem_)), 1.2, 3.0);
  return data_residual(problem_, attempt_->best_losses()) > most_rise * relaxed_fit_;
}

bool Search::restart() {
  constexpr int kMostRestarts = 3;
  if (is_noisy_ || attempt_->score() <= kLost || restarts_ == kMostRestarts) return false;
  if (attempt_->score() <= kLost * Judge(problem_, journal_).untrained_residual()) return false;
  journal_.decide(
      fmt::format("the residual is stuck at {:.1e}, so training starts again from other weights",
                  attempt_->score()));
  const DescentState state{.batch = attempt_->state().batch, .fading = attempt_->state().fading};
  std::unique_ptr<Attempt> other =
      best_start(problem_, state, ~plan_.seed - restarts_++, journal_, spent_);
  if (other->score() < attempt_->score()) {
    adopt(std::move(other));
    fit_ = {};
    return true;
  }
  spent_ += other->multiply_adds();
  journal_.decide("that was no better, so the earlier network goes on");
  return false;
}

bool Search::widen(double budget) {
  constexpr double kLeastSteps = 60;  // that a wider network needs to repay its cost
  const Window narrow = attempt_->best();
  std::vector<network::Architecture> architectures = narrow.problem.architectures();
  int width = 0;
  for (network::Architecture& each : architectures) {
    if (each.free_size) width = std::max(width, each.width += each.width / 4);
  }
  if (width == 0) return false;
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
    fit_.has_settled(problem_, attempt_->best_losses(), journal_.steps());
    fit_.qualify(verdict);
  }
  if (has_left_the_data()) {
    verdict.converged = false;
    verdict.assessment +=
        "; " + verdict.misfit.gross.emplace(
                   "the equations hold only at the cost of a much worse fit to the data");
  }
  if (attempt_->fault()) verdict.fault = attempt_->fault();
  attempt_->add_histograms();
  return {best, verdict,
          journal_.stop().value_or(pause == Pause::OutOfWork ? Ending::StepsDone : Ending::Stalled),
          attempt_->state()};
}

}  // namespace jetpinn::solver
