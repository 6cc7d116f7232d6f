#include "solve/training/stages.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "solve/training/attempt.hpp"
#include "solve/training/data_fit.hpp"
#include "solve/training/defaults.hpp"
#include "solve/training/diagnosis.hpp"
#include "solve/training/judge.hpp"
#include "solve/training/points.hpp"
#include "solve/training/start.hpp"
#include "train/adam.hpp"
#include "train/lbfgs.hpp"

namespace jetpinn::solver {
namespace {

// Everything but `max_seconds` goes by step counts, so that a run repeats.
constexpr std::int64_t kStepsPerRow = 100;
constexpr std::int64_t kHistogramSets = 10;
constexpr std::int64_t kAveragedPart = 20;  // the last twentieth of an Adam stage
constexpr int kMostBackOffs = 16;
// A fraction of a second, so that interrupts are felt.
constexpr double kMultiplyAddsPerCall = 1e10;

// The optimisers take the vectors after the parameters.
constexpr backend::VectorId kScratch = 0;
constexpr backend::VectorId kParameters = 1;

std::int64_t steps_to_multiple(std::int64_t step, std::int64_t period) {
  return period - step % period;
}

class StagedRun {
 public:
  StagedRun(const problem::Problem& problem, Journal& journal, bool is_last)
      : problem_(problem),
        model_(problem.model()),
        journal_(journal),
        plan_(problem.plan()),
        stages_(stages_to_run(plan_)),
        tolerance_(plan_.stages.empty() ? plan_.tolerance.value_or(kDefaultTolerance)
                                        : plan_.tolerance),
        backend_(journal.make_backend(model_, plan_.precision)),
        points_(problem, *backend_, kParameters),
        judge_(problem, journal),
        steps_(journal.steps()),
        is_last_(is_last) {
    for (const ir::TrainingStage& stage : stages_) planned_steps_ += stage.steps;
    end_step_ = steps_ + planned_steps_;
  }

  Outcome run(const std::vector<double>& start) {
    optimizer_ = stages_.front().optimizer;
    points_.load({});
    backend_->write(
        kParameters,
        start.empty() ? finite_start(model_, plan_.seed, *backend_, kScratch, journal_) : start);
    record(backend_->losses(kParameters));
    if (!std::isfinite(journal_.last_row().loss)) end_non_finite();
    if (plan_.automatic_limit && !has_ended()) {
      first_loss_ = judge_.fresh_losses(backend_->read(kParameters)).front();
    }
    for (const ir::TrainingStage& stage : stages_) {
      if (!has_ended()) run_stage(stage);
    }
    return finish();
  }

 private:
  bool has_ended() const { return verdict_.converged || fault_ || journal_.stop(); }

  void run_stage(const ir::TrainingStage& stage) {
    optimizer_ = stage.optimizer;
    stalled_ = false;
    if (optimizer_ == ir::Optimizer::Lm) return run_lm(stage);
    const std::int64_t every = plan_.resample_every.value_or(default_resample_every(optimizer_));
    const std::int64_t steps_per_batch = every > 0 ? every : stage.steps + 1;
    const std::int64_t first_step = steps_;
    optimizer_ == ir::Optimizer::Adam ? run_adam(stage, steps_per_batch)
                                      : run_lbfgs(stage, steps_per_batch);
    if (every > 0) first_batch_ += (steps_ - first_step) / every + 1;
  }

  double multiplier_limit() const {
    const double weight = model_.terms.front().weight;
    return default_multiplier_limit(weight * first_loss_,
                                    weight * journal_.last_row().losses.front(),
                                    problem_.architectures().front().kind);
  }

  void run_adam(const ir::TrainingStage& stage, std::int64_t steps_per_batch) {
    train::Adam adam(*backend_, kParameters, stage.learning_rate, plan_.annealing, steps_per_batch);
    const std::int64_t first_step = steps_;
    const std::int64_t steps_per_call = affordable_steps();
    const int batches = points_.affordable_batches((kStepsPerRow - 1) / steps_per_batch + 1);
    // After a failure each step is checked, on a pool of its own batch alone, to find the cause.
    std::int64_t careful_until = 0;
    const auto pool_at = [&](std::int64_t step) {
      const int size = step < careful_until ? 1 : batches;
      return Pool{first_batch_ + step / steps_per_batch / size * size, size};
    };

    for (int back_offs = 0; adam.steps_taken() < stage.steps && !has_ended();) {
      const std::int64_t step = adam.steps_taken();
      const bool careful = step < careful_until;
      const std::int64_t count = std::min({careful ? 1 : steps_per_call, stage.steps - step,
                                           steps_to_multiple(step, kStepsPerRow),
                                           steps_to_multiple(step, batches * steps_per_batch)});
      points_.load(pool_at(step));
      if (plan_.automatic_limit) adam.limit_multipliers(multiplier_limit());
      adam.run(static_cast<int>(count));
      const bool last = adam.steps_taken() == stage.steps;
      if (!last) points_.prepare(pool_at(adam.steps_taken()));
      steps_ = first_step + adam.steps_taken();
      poll();
      const bool row_due = last || has_ended() || adam.steps_taken() % kStepsPerRow == 0;
      if (!careful && !row_due) continue;

      const std::vector<double> losses = backend_->losses(kParameters);
      if (std::isfinite(weighted_sum(losses))) {
        adam.keep();
        if (row_due) record(average(adam, stage) ? backend_->losses(kParameters) : losses);
        continue;
      }
      careful_until = std::max(careful_until, adam.steps_taken());
      const bool gives_up = ++back_offs > kMostBackOffs;
      if (gives_up) fault_ = find_fault();
      adam.back_off();
      steps_ = first_step + adam.steps_taken();
      if (gives_up) return end_non_finite();
      journal_.log(fmt::format("the loss is not finite: back to step {}, at half the learning rate",
                               steps_));
    }
  }

  /// Collects a stage's late states. True if, at its end, their mean has replaced the parameters.
  bool average(train::Adam& adam, const ir::TrainingStage& stage) {
    const std::int64_t left = stage.steps - adam.steps_taken();
    if (stage.average && left < stage.steps / kAveragedPart) adam.add_to_mean();
    return left == 0 && adam.states_in_mean() > 1 && adopt_if_better(adam.parameter_mean());
  }

  bool adopt_if_better(backend::VectorId candidate) {
    const std::vector<double> parameters = backend_->read(candidate);
    const double present = weighted_sum(judge_.fresh_losses(backend_->read(kParameters)));
    const bool better = weighted_sum(judge_.losses_on_same_points(parameters)) < present;
    if (better) backend_->write(kParameters, parameters);
    return better;
  }

  void run_lbfgs(const ir::TrainingStage& stage, std::int64_t steps_per_batch) {
    train::Lbfgs lbfgs(*backend_, kParameters, weights(), stage.history, plan_.precision);
    for (std::int64_t step = 0; step < stage.steps && !has_ended();) {
      if (step % steps_per_batch == 0) {
        points_.load({first_batch_ + step / steps_per_batch, 1});
        if (!lbfgs.start()) return end_non_finite();
      }
      stalled_ = !lbfgs.step();
      if (stalled_) {
        return journal_.log(fmt::format("L-BFGS finds no lower loss after step {}", steps_));
      }
      ++steps_;
      if (++step % kStepsPerRow == 0 || step == stage.steps) record(lbfgs.losses());
      poll();
    }
  }

  void run_lm(const ir::TrainingStage& stage) {
    constexpr std::int64_t kStepsPerVerdict = 5;
    Attempt attempt(problem_, backend_->read(kParameters), 0, state_, journal_);
    while (attempt.iterations() < stage.steps && !has_ended()) {
      attempt.iterate(std::min(kStepsPerVerdict, stage.steps - attempt.iterations()));
      state_ = attempt.state();
      fault_ = attempt.fault();
      consult_judge(attempt.best_losses(), attempt.best().parameters);
      poll();
    }
    backend_->write(kParameters, attempt.best().parameters);
  }

  std::int64_t affordable_steps() const {
    double cost = 1;
    for (int term = 0; term < static_cast<int>(model_.terms.size()); ++term) {
      cost += 3 * ir::cost_per_point(model_, model_.terms[term]) *
              static_cast<double>(problem_.term_points(term).count);
    }
    return static_cast<std::int64_t>(std::ceil(kMultiplyAddsPerCall / cost));
  }

  std::vector<double> weights() {
    std::vector<double> products = backend_->multipliers();
    for (std::size_t term = 0; term < products.size(); ++term) {
      products[term] *= model_.terms[term].weight;
    }
    return products;
  }

  double weighted_sum(const std::vector<double>& losses) {
    return std::inner_product(losses.begin(), losses.end(), weights().begin(), 0.0);
  }

  /// Adds a row to the history, with the histograms when they are due, and asks for a verdict.
  void record(const std::vector<double>& losses) {
    journal_.add_row(optimizer_, losses, weights());
    const std::int64_t period =
        std::max<std::int64_t>(1, planned_steps_ * std::max(plan_.windows, 1) / kHistogramSets);
    if (steps_ >= journal_.histograms_step().value_or(-period) + period) add_histograms();
    consult_judge(losses, backend_->read(kParameters));
  }

  void add_histograms() { journal_.add_histograms(model_, *backend_, kParameters, kScratch); }

  /// Fresh points will hardly beat the training losses, so those come first.
  void consult_judge(const std::vector<double>& losses, const std::vector<double>& parameters) {
    const bool settled = fit_.has_settled(problem_, losses, steps_);
    const double residual = worst_residual(problem_, losses);
    if (has_ended() || !tolerance_ || verdict_.hopeless || !settled) return;
    if (!(residual <= std::min(*tolerance_, next_verdict_at_))) return;
    verdict_ = judge_.judge(parameters, tolerance_, state_);
    if (verdict_.excess > 1) next_verdict_at_ = residual / std::min(verdict_.excess, 2.0);
  }

  void poll() {
    journal_.poll(optimizer_, verdict_.converged || (is_last_ && steps_ >= end_step_));
  }

  std::optional<std::string> find_fault() {
    const auto points = [&](int term) { return points_.loaded(term); };
    return find_non_finite(problem_, points, *backend_, kParameters, kScratch);
  }

  void end_non_finite() {
    if (!fault_) fault_ = find_fault().value_or("the loss or its gradient overflows");
  }

  Outcome finish() {
    if (journal_.last_row().step != steps_)
      journal_.add_row(optimizer_, backend_->losses(kParameters), weights());
    if (is_last_ && journal_.histograms_step() != steps_) add_histograms();
    const std::vector<double> parameters = backend_->read(kParameters);
    if (!verdict_.converged) {
      verdict_ = judge_.judge(parameters, tolerance_, state_);
      if (!stalled_) fit_.qualify(verdict_);
    }
    if (fault_) verdict_.fault = fault_;
    return {{problem_, parameters},
            verdict_,
            journal_.stop().value_or(stalled_ ? Ending::Stalled : Ending::StepsDone),
            state_};
  }

  const problem::Problem& problem_;
  const ir::Model& model_;
  Journal& journal_;
  ir::TrainingPlan plan_;
  std::vector<ir::TrainingStage> stages_;
  std::optional<double> tolerance_;
  std::unique_ptr<backend::Backend> backend_;
  TrainingPoints points_;
  Judge judge_;
  std::int64_t& steps_;  // over all windows
  bool is_last_;         // of the windows
  std::int64_t planned_steps_ = 0;
  std::int64_t end_step_ = 0;
  double first_loss_ = 0;  // of the equations, on fresh points

  ir::Optimizer optimizer_ = ir::Optimizer::Adam;
  std::int64_t first_batch_ = 0;  // of the present stage
  DescentState state_;
  DataFit fit_;
  double next_verdict_at_ = HUGE_VAL;  // a training residual
  bool stalled_ = false;
  std::optional<std::string> fault_;
  Verdict verdict_;
};

}  // namespace

std::vector<Outcome> run_stages(const problem::Problem& problem, Journal& journal) {
  const int windows = problem.plan().windows;
  std::vector<network::Architecture> architectures = problem.architectures();
  if (stages_to_run(problem.plan()).front().optimizer == ir::Optimizer::Lm) {
    for (network::Architecture& each : architectures) each.frequency = kFirstFrequency;
  }
  const problem::Problem whole = problem.with_architectures(architectures);
  if (windows <= 1) return {StagedRun(whole, journal, true).run({})};

  std::vector<Outcome> outcomes;
  for (int k = 1; k <= windows && (journal.allot(1.0 / (windows - k + 1)) || k == 1); ++k) {
    const Window* previous = outcomes.empty() ? nullptr : &outcomes.back().window;
    const problem::Problem window =
        window_after(whole, previous, time_of(whole).physical(2.0 * k / windows - 1));
    journal.log(fmt::format("window {} of {}, to t = {:.6g}", k, windows, time_of(window).high));
    outcomes.push_back(StagedRun(window, journal, k == windows)
                           .run(previous ? previous->parameters : std::vector<double>()));
    if (outcomes.back().verdict.fault) break;
  }
  return outcomes;
}

}  // namespace jetpinn::solver
