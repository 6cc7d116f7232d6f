#include "solve/training/trainer.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "network/initialization.hpp"
#include "solve/training/conclusion.hpp"
#include "solve/training/staged_run.hpp"
#include "solve/training/stored_state.hpp"
#include "solve/training/strategy.hpp"

namespace jetpinn::solver {
namespace {

Budget budget_of(const ir::TrainingPlan& plan) {
  Budget budget{plan.tolerance, {}};
  for (const ir::TrainingStage& stage : plan.stages) budget.steps.push_back(stage.steps);
  return budget;
}

void refuse_less(const io::Archive& archive, const Budget& earlier, const Budget& budget) {
  archive.require(earlier.steps.size() == budget.steps.size());
  if (earlier.tolerance && budget.tolerance > earlier.tolerance) {
    archive.refuse(fmt::format("the tolerance was {}, and resuming allows only a tighter one",
                               *earlier.tolerance));
  }
  for (std::size_t k = 0; k < budget.steps.size(); ++k) {
    if (budget.steps[k] >= earlier.steps[k]) continue;
    archive.refuse(
        fmt::format("train.{}.steps was {}, and resuming allows only more", k, earlier.steps[k]));
  }
}

}  // namespace

Trainer::Trainer(const problem::Problem& problem, const TrainingHooks& hooks,
                 std::vector<Window> starts)
    : problem_(starts.empty() ? problem
                              : problem.with_architectures(starts.front().problem.architectures())),
      journal_(hooks, problem.plan().max_seconds),
      starts_(std::move(starts)),
      by_stages_(!suits_default_strategy(problem_)) {
  const ir::TrainingPlan plan = problem.plan();
  if (const auto missing = problem.missing_condition()) journal_.log(*missing);
  if (by_stages_ && plan.stages.empty()) {
    journal_.decide(fmt::format("{}, so training is by Adam and then L-BFGS",
                                plan.annealing.every > 0
                                    ? "annealing acts on Adam"
                                    : "Levenberg-Marquardt would take too much time or memory"));
  }
  make_run();
}

Trainer::Trainer(const problem::Problem& problem, const TrainingHooks& hooks,
                 const io::Archive& archive)
    : problem_(problem), journal_(hooks, problem.plan().max_seconds) {
  visit(archive);
}

void Trainer::make_run() {
  run_ = (by_stages_ ? make_staged_run : make_strategy)(problem_, starts_, journal_);
}

std::vector<Window> Trainer::windows() {
  std::vector<Window> all = run_->windows();
  for (std::size_t k = all.size(); k < starts_.size(); ++k) all.push_back(starts_[k]);
  if (!all.empty()) return all;
  return {{problem_, network::initial_parameters(problem_.model(), problem_.plan().seed)}};
}

void Trainer::visit(const io::Archive& archive) {
  const Budget budget = budget_of(problem_.plan());
  Budget stored = budget;
  archive("budget", stored);
  refuse_less(archive, stored, budget);
  visit_networks(archive, problem_);
  visit_windows(archive["starts"], starts_, problem_);
  journal_.visit(archive["journal"], problem_.model().terms.size());
  archive("retrained_windows", retrained_windows_);
  archive.require(retrained_windows_.value_or(0) <= starts_.size());
  archive("by_stages", by_stages_);
  if (!run_) make_run();
  archive(by_stages_ ? "stages" : "strategy", *run_);
  if (stored != budget) raise_budget(stored);
}

void Trainer::raise_budget(const Budget& earlier) {
  if (run_->reopen(earlier)) return;
  journal_.decide("the budget has changed, so each window is trained again, from its weights");
  retrained_windows_ =
      std::max<std::uint64_t>(retrained_windows_.value_or(0), run_->windows().size());
  std::vector<Window> so_far = windows();
  run_.reset();
  starts_ = std::move(so_far);
  make_run();
}

TrainingResult Trainer::finish() {
  while (advance()) continue;
  TrainingResult result = conclude(problem_, run_->finish(), journal_);
  // Its result replaces the earlier one, so it must reach as far.
  const std::size_t reached = result.windows.size();
  if (reached >= retrained_windows_.value_or(0)) return result;
  for (std::size_t k = reached; k < retrained_windows_; ++k) result.windows.push_back(starts_[k]);
  result.explanation += ", after which the windows are those of the earlier budget";
  return result;
}

}  // namespace jetpinn::solver
