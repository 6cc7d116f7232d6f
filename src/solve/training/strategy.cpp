#include "solve/training/strategy.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <climits>

#include "solve/training/search.hpp"
#include "solve/training/sensitivity.hpp"
#include "solve/training/stages.hpp"

namespace jetpinn::solver {
namespace {

/// In multiply-adds: a minute or so on two cores. Whoever asks for more digits gets more.
double budget_for(const ir::TrainingPlan& plan) {
  return 3000 * 1e9 * (plan.tolerance.value_or(1) < 1e-6 ? 20 : 1);
}

std::vector<Outcome> march(const problem::Problem& whole, int windows, double budget,
                           Journal& journal) {
  std::vector<Outcome> outcomes;
  for (int k = 0; k < windows && !journal.stop(); ++k) {
    const problem::Problem window =
        window_after(whole, k == 0 ? nullptr : &outcomes.back().window,
                     time_of(whole).physical(2.0 * (k + 1) / windows - 1));
    journal.log(
        fmt::format("window {} of {}, to t = {:.6g}", k + 1, windows, time_of(window).high));
    Search search = k == 0 ? Search(window, journal) : Search(window, outcomes.back(), journal);
    outcomes.push_back(search.finish(search.run(budget / (windows - k), INT_MAX)));
    budget -= search.spent();
    if (outcomes.back().verdict.fault) break;
  }
  return outcomes;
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
  const double budget = budget_for(plan);
  if (plan.windows > 1) return march(problem, plan.windows, budget, journal);
  Search search(problem, journal);
  return {search.finish(search.run(budget, INT_MAX))};
}

}  // namespace jetpinn::solver
