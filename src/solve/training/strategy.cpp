#include "solve/training/strategy.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "network/initialization.hpp"
#include "solve/training/search.hpp"
#include "solve/training/sensitivity.hpp"
#include "solve/training/stages.hpp"

namespace jetpinn::solver {
namespace {

/// In multiply-adds: a minute or so on two cores. Whoever asks for more digits gets more.
double budget_for(const ir::TrainingPlan& plan) {
  return 3000 * 1e9 * (plan.tolerance.value_or(1) < 1e-6 ? 20 : 1);
}

/// The residual of a smooth random network. Scales make that about 1, but more where errors grow.
double untrained_residual(const problem::Problem& problem, const Journal& journal) {
  const std::vector<double> parameters = network::initial_parameters(problem.model(), 0);
  const double residual = worst_residual(problem, Judge(problem, journal).fresh_losses(parameters));
  return std::isfinite(residual) ? std::max(residual, 1.0) : 1;
}

/// Solves one window after another.
class March {
 public:
  March(const problem::Problem& whole, double budget, Journal& journal)
      : whole_(whole), journal_(journal), budget_(budget) {}

  /// The next window's search, as far as it gets on its first networks. `length` is its share of
  /// the whole time.
  Search begin(double length) {
    end_ = reached_ + 1.2 * length > 1 ? 1 : reached_ + length;
    const problem::Problem window =
        window_after(whole_, outcomes_.empty() ? nullptr : &outcomes_.back().window,
                     time_of(whole_).physical(2 * end_ - 1));
    journal_.log(
        fmt::format("window {}, to t = {:.6g}", outcomes_.size() + 1, time_of(window).high));
    journal_.allot(share());
    Search search =
        outcomes_.empty() ? Search(window, journal_) : Search(window, outcomes_.back(), journal_);
    // All later windows rest on this one, so it gets a fair try even on a tight budget.
    constexpr double kFewestSteps = 100;
    search.run(
        std::max(allowance(), search.spent() + kFewestSteps * iteration_cost(window).multiply_adds),
        false);
    return search;
  }

  void discard(const Search& search) { budget_ -= search.spent(); }

  void complete(Search& search) {
    outcomes_.push_back(search.finish(search.run(allowance(), true)));
    budget_ -= search.spent();
    reached_ = end_;
  }

  /// Never before the first window.
  bool is_over() {
    return has_begun() && (reached_ == 1 || outcomes_.back().verdict.fault || !journal_.allot(1));
  }
  double budget() const { return budget_; }
  double length() const { return end_ - reached_; }
  bool has_begun() const { return !outcomes_.empty(); }
  std::vector<Outcome> take() { return std::move(outcomes_); }

 private:
  double share() const { return length() / (1 - reached_); }
  /// Less than its share, in case later windows are harder.
  double allowance() const { return budget_ * share() / (2 - share()); }

  const problem::Problem& whole_;
  Journal& journal_;
  double budget_;
  double reached_ = 0;  // as a share of the whole time
  double end_ = 0;      // of the present window
  std::vector<Outcome> outcomes_;
};

std::vector<Outcome> in_equal_windows(March march, int windows) {
  while (!march.is_over()) {
    Search search = march.begin(1.0 / windows);
    march.complete(search);
  }
  return march.take();
}

/// Each window is halved until its residual comes below `lost`. Nothing if the first never does, as
/// on a start that is not smooth.
std::vector<Outcome> in_fitted_windows(March& march, double lost, Journal& journal) {
  constexpr double kShortest = 1.0 / 256;
  const double kEase = 2000;  // a window so far below `lost` could have been longer
  for (double length = 0.25; !march.is_over() && march.budget() > 0;) {
    Search search = march.begin(length);
    if (search.score() <= lost || journal.stop()) {
      if (kEase * search.score() < lost) length *= 2;
      march.complete(search);
      continue;
    }
    march.discard(search);
    length = march.length() / 2;
    if (length >= kShortest) continue;
    if (!march.has_begun()) break;
    journal.decide("shorter windows do not help here, so the rest of the time is one window");
    Search rest = march.begin(1);
    march.complete(rest);
  }
  return march.take();
}

}  // namespace

std::vector<Outcome> run_strategy(const problem::Problem& problem, Journal& journal) {
  const ir::TrainingPlan plan = problem.plan();
  if (plan.annealing.every > 0 || !jacobian_is_affordable(problem)) {
    journal.decide(plan.annealing.every > 0
                       ? "annealing acts on Adam, so training is by Adam and then L-BFGS"
                       : "Levenberg-Marquardt would take too much time or memory here, so training "
                         "is by Adam and then L-BFGS");
    return run_stages(problem, journal);
  }
  double budget = budget_for(plan);
  if (plan.windows > 1) return in_equal_windows(March(problem, budget, journal), plan.windows);

  const double kHard = 2e-4;  // a residual that wider networks will not make up for
  Search search(problem, journal);
  const bool may_split = plan.windows == 0 && !problem.why_no_windows() && !has_data(problem);
  const double unit = may_split ? untrained_residual(problem, journal) : 1;
  if (may_split && search.run(budget, false) == Search::Pause::Stalled &&
      search.score() > kHard * unit) {
    journal.decide(
        fmt::format("progress has slowed at a residual of {:.1e}, so time is split into windows",
                    search.score()));
    March march(problem, budget - search.spent(), journal);
    std::vector<Outcome> outcomes = in_fitted_windows(march, 1e-3 * unit, journal);
    if (!outcomes.empty()) return outcomes;
    journal.decide("short windows do no better, so the whole time is solved at once");
    journal.allot(1);
    budget = march.budget() + search.spent();
  }
  return {search.finish(search.run(budget, true))};
}

}  // namespace jetpinn::solver
