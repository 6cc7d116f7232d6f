#include "solve/training.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <numeric>

#include "network/initialization.hpp"
#include "solve/training_diagnosis.hpp"
#include "solve/training_judge.hpp"
#include "solve/training_strategy.hpp"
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

class Training {
 public:
  Training(const problem::Problem& problem, const TrainingHooks& hooks)
      : problem_(problem),
        model_(problem.model()),
        hooks_(hooks),
        plan_(problem.plan()),
        stages_(stages_to_run(plan_)),
        backend_(hooks.make_backend(model_, plan_.precision)),
        points_(problem, *backend_),
        judge_(problem, hooks.make_backend(model_, plan_.precision)) {
    for (const ir::TrainingStage& stage : stages_) planned_steps_ += stage.steps;
  }

  TrainingResult run() {
    optimizer_ = stages_.front().optimizer;
    if (const auto missing = problem_.missing_condition()) hooks_.log(*missing);
    points_.load({});
    record(initialize());
    if (!std::isfinite(result_.history.back().loss)) end_non_finite();
    if (plan_.automatic_limit && !ending_) {
      first_loss_ = judge_.fresh_losses(backend_->read(kParameters)).front();
    }
    for (const ir::TrainingStage& stage : stages_) {
      if (ending_) break;
      optimizer_ = stage.optimizer;
      stalled_ = false;
      const std::int64_t every = plan_.resample_every.value_or(default_resample_every(optimizer_));
      const std::int64_t steps_per_batch = every > 0 ? every : stage.steps + 1;
      const std::int64_t first_step = result_.steps;
      optimizer_ == ir::Optimizer::Adam ? run_adam(stage, steps_per_batch)
                                        : run_lbfgs(stage, steps_per_batch);
      if (every > 0) first_batch_ += (result_.steps - first_step) / every + 1;
    }
    return finish();
  }

 private:
  /// Returns the first losses. A network starts around zero, where log(u) or 1/u has no value.
  std::vector<double> initialize() {
    backend_->reserve_vectors(kParameters + 1);
    std::vector<double> losses;
    for (const double level : {0.0, 1.0, 0.5, -1.0, 10.0}) {
      std::vector<double> parameters = network::initial_parameters(model_, plan_.seed);
      if (level != 0) network::level_outputs(model_, level, parameters);
      backend_->write(kParameters, parameters);
      losses = backend_->losses(kParameters);
      if (!std::isfinite(weighted_sum(losses))) continue;
      if (level != 0) {
        hooks_.log(
            fmt::format("the loss is not finite near zero, so the fields start at {}", level));
      }
      break;
    }
    return losses;
  }

  double multiplier_limit() const {
    const double weight = model_.terms.front().weight;
    return default_multiplier_limit(weight * first_loss_,
                                    weight * result_.history.back().losses.front(),
                                    problem_.architectures().front().kind);
  }

  void run_adam(const ir::TrainingStage& stage, std::int64_t steps_per_batch) {
    train::Adam adam(*backend_, kParameters, stage.learning_rate, plan_.annealing, steps_per_batch);
    const std::int64_t first_step = result_.steps;
    const std::int64_t steps_per_call = affordable_steps();
    const int batches = points_.affordable_batches((kStepsPerRow - 1) / steps_per_batch + 1);
    // After a failure each step is checked, on a pool of its own batch alone, to find the cause.
    std::int64_t careful_until = 0;
    const auto pool_at = [&](std::int64_t step) {
      const int size = step < careful_until ? 1 : batches;
      return Pool{first_batch_ + step / steps_per_batch / size * size, size};
    };

    for (int back_offs = 0; adam.steps_taken() < stage.steps && !ending_;) {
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
      result_.steps = first_step + adam.steps_taken();
      poll();
      const bool row_due = last || ending_ || adam.steps_taken() % kStepsPerRow == 0;
      if (!careful && !row_due) continue;

      const std::vector<double> losses = backend_->losses(kParameters);
      if (std::isfinite(weighted_sum(losses))) {
        adam.keep();
        if (row_due) record(average(adam, stage) ? backend_->losses(kParameters) : losses);
        continue;
      }
      careful_until = std::max(careful_until, adam.steps_taken());
      const bool gives_up = ++back_offs > kMostBackOffs;
      if (gives_up) fault_ = find_non_finite(problem_, points_, *backend_, kParameters, kScratch);
      adam.back_off();
      result_.steps = first_step + adam.steps_taken();
      if (gives_up) return end_non_finite();
      hooks_.log(fmt::format("the loss is not finite: back to step {}, at half the learning rate",
                             result_.steps));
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
    for (std::int64_t step = 0; step < stage.steps && !ending_;) {
      if (step % steps_per_batch == 0) {
        points_.load({first_batch_ + step / steps_per_batch, 1});
        if (!lbfgs.start()) return end_non_finite();
      }
      stalled_ = !lbfgs.step();
      if (stalled_) {
        return hooks_.log(fmt::format("L-BFGS finds no lower loss after step {}", result_.steps));
      }
      ++result_.steps;
      if (++step % kStepsPerRow == 0 || step == stage.steps) record(lbfgs.losses());
      poll();
    }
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

  double seconds() const {
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
  }

  /// Adds a row to the history, with the histograms when they are due, and asks for a verdict.
  void record(const std::vector<double>& losses) {
    add_row(losses);
    if (result_.steps >= next_histograms_) add_histograms();
    if (ending_ || !judge_.is_worth_judging(losses)) return;
    verdict_ = judge_.judge(backend_->read(kParameters));
    if (verdict_.converged) ending_ = Ending::Converged;
  }

  void add_row(const std::vector<double>& losses) {
    result_.history.push_back(
        {result_.steps, seconds(), optimizer_, weighted_sum(losses), losses, weights()});
  }

  void add_histograms() {
    const auto added = gradient_histograms(model_, *backend_, kParameters, kScratch, result_.steps);
    result_.histograms.insert(result_.histograms.end(), added.begin(), added.end());
    next_histograms_ = result_.steps + std::max<std::int64_t>(1, planned_steps_ / kHistogramSets);
  }

  void poll() {
    HistoryRow row = result_.history.back();
    row.step = result_.steps;
    row.seconds = seconds();
    row.optimizer = optimizer_;
    const bool proceed = hooks_.progress(row);
    if (ending_) return;
    if (!proceed) {
      ending_ = Ending::Interrupted;
    } else if (plan_.max_seconds && row.seconds >= *plan_.max_seconds &&
               result_.steps < planned_steps_) {
      ending_ = Ending::OutOfTime;
    }
  }

  void end_non_finite() {
    ending_ = Ending::NonFinite;
    if (!fault_) fault_ = find_non_finite(problem_, points_, *backend_, kParameters, kScratch);
  }

  TrainingResult finish() {
    if (result_.history.back().step != result_.steps) add_row(backend_->losses(kParameters));
    if (result_.histograms.back().step != result_.steps) add_histograms();
    result_.windows = {{problem_, backend_->read(kParameters)}};
    if (ending_ != Ending::Converged) verdict_ = judge_.judge(result_.windows.front().parameters);
    if (ending_ != Ending::NonFinite && ending_ != Ending::Interrupted) {
      if (verdict_.converged) ending_ = Ending::Converged;
      if (verdict_.fault) ending_ = Ending::NonFinite;
    }
    result_.ending = ending_.value_or(stalled_ ? Ending::Stalled : Ending::StepsDone);
    result_.fresh_losses = verdict_.losses;
    result_.tolerance = judge_.tolerance();
    result_.explanation = explain();
    result_.seconds = seconds();
    return std::move(result_);
  }

  std::string explain() const {
    const std::string& assessment = verdict_.assessment;
    switch (result_.ending) {
      case Ending::Converged:
        return assessment;
      case Ending::StepsDone:
        return "all steps ran; " + assessment;
      case Ending::Stalled:
        return "the loss stopped falling; " + assessment;
      case Ending::OutOfTime:
        return "max_seconds ran out; " + assessment;
      case Ending::Interrupted:
        return "interrupted; " + assessment;
      case Ending::NonFinite:
        break;
    }
    return fault_.value_or(verdict_.fault.value_or("the loss or its gradient overflows"));
  }

  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  const problem::Problem& problem_;
  const ir::Model& model_;
  const TrainingHooks& hooks_;
  ir::TrainingPlan plan_;
  std::vector<ir::TrainingStage> stages_;
  std::unique_ptr<backend::Backend> backend_;
  TrainingPoints points_;
  Judge judge_;
  std::int64_t planned_steps_ = 0;
  double first_loss_ = 0;  // of the equations, on fresh points

  ir::Optimizer optimizer_ = ir::Optimizer::Adam;
  std::int64_t first_batch_ = 0;  // of the present stage
  std::int64_t next_histograms_ = 0;
  bool stalled_ = false;
  std::optional<Ending> ending_;
  std::optional<std::string> fault_;
  Verdict verdict_;
  TrainingResult result_;
};

}  // namespace

TrainingResult train(const problem::Problem& problem, const TrainingHooks& hooks) {
  return Training(problem, hooks).run();
}

}  // namespace jetpinn::solver
