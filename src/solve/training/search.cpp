#include "solve/training/search.hpp"

#include <fmt/format.h>

#include <algorithm>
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
        weigh_data(is_slow) || (is_slow && (fade_corners() || (may_widen && widen(budget))));
    if (is_slow && !has_acted && (!may_widen || has_stalled())) return Pause::Stalled;
    attempt_->iterate(kStepsPerReview);
  }
  return Pause::Done;
}

bool Search::is_done() {
  // The fields move by about their error from one review to the next. By default that must be well
  // below a millionth, where precision and noise allow.
  const double kLeastChange = 3e-7;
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
  constexpr std::size_t kFewestReviews = 10;
  return scores_.size() >= kFewestReviews && scores_.back() > 0.7 * scores_[scores_.size() / 2];
}

bool Search::has_slowed() {
  const std::size_t kReviews = 3;
  scores_.push_back(attempt_->score());
  return scores_.size() > kReviews && 1.7 * scores_.back() > scores_.end()[-1 - kReviews];
}

bool Search::fade_corners() {
  constexpr double kLeastShare = 0.15;
  if (attempt_->score() < kDefaultTolerance || journal_.stop()) return false;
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

bool Search::weigh_data(bool is_slow) {
  const double kRelaxation = 30;
  constexpr double kLeastWeight = 1e-6;
  constexpr double kMostRise = 1.5;
  if (!has_data(problem_)) return false;
  const double weight = attempt_->state().data_weight;
  const bool is_met = worst_residual(problem_, attempt_->best_losses()) <= tolerance();
  if (is_noisy_ ? is_met || weight < kLeastWeight || scores_.size() < 2
                : !(is_slow || fit_.is_level()) || is_exact_)
    return false;

  // Noise cannot be fitted, so the fit is hardly worse for counting less. One that the networks'
  // size limits is.
  const double before = data_residual(problem_, attempt_->best_losses());
  attempt_->set_data_weight(weight / kRelaxation);
  if (!is_noisy_) {
    attempt_->iterate(kStepsPerReview);
    const double after = data_residual(problem_, attempt_->best_losses());
    is_noisy_ = after < kMostRise * before && after > kDefaultTolerance;
    is_exact_ = !is_noisy_;
    if (is_exact_) {
      attempt_->set_data_weight(1);
      attempt_->iterate(kStepsPerReview / 2);
      return false;
    }
    journal_.decide(
        fmt::format("the data are fitted down to their noise ({:.1e}, scaled), so from here on the "
                    "equations count more",
                    after));
  }
  scores_.clear();
  return true;
}

bool Search::widen(double budget) {
  const double kLeastSteps = 60;  // that a wider network needs to repay its cost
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
    fit_.qualify(verdict);
  }
  if (attempt_->fault()) verdict.fault = attempt_->fault();
  attempt_->add_histograms();
  return {best, verdict,
          journal_.stop().value_or(pause == Pause::OutOfWork ? Ending::StepsDone : Ending::Stalled),
          attempt_->state()};
}

}  // namespace jetpinn::solver
