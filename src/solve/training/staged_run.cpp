#include "solve/training/staged_run.hpp"

#include <fmt/core.h>

#include <utility>

#include "jetpinn/error.hpp"
#include "solve/training/defaults.hpp"
#include "solve/training/stage.hpp"
#include "solve/training/timeline.hpp"

namespace jetpinn::solver {
namespace {

std::int64_t steps_of(const std::vector<ir::TrainingStage>& stages) {
  std::int64_t steps = 0;
  for (const ir::TrainingStage& stage : stages) steps += stage.steps;
  return steps;
}

/// The stages, on one window or the whole problem.
class StagedRun final : public Run {
 public:
  /// `is_last` says that no window follows.
  StagedRun(const problem::Problem& problem, std::vector<double> start, bool is_last,
            Journal& journal)
      : stages_(stages_to_run(problem.plan())),
        start_(std::move(start)),
        is_last_(is_last),
        journal_(journal),
        bench_(problem, steps_of(stages_), journal) {}

  bool advance() override {
    if (!first_step_) {
      first_step_ = journal_.steps();
      bench_.start(start_);
    } else if (bench_.has_ended()) {
      return false;
    } else if (!stage_) {
      stage_ = make_stage(stages_[index_], bench_);
      bench_.state().optimizer = stages_[index_].optimizer;
      bench_.state().is_stalled = false;
    } else if (!stage_->is_over()) {
      stage_->advance();
      const bool is_at_end = is_last_ && journal_.steps() >= *first_step_ + steps_of(stages_);
      journal_.poll(stages_[index_].optimizer, is_at_end || bench_.is_converged());
    } else if (index_ + 1 == stages_.size()) {
      return false;
    } else {
      std::exchange(stage_, nullptr)->close();
      ++index_;
    }
    return true;
  }

  std::vector<Outcome> finish() override {
    if (stage_) stage_->close();
    return {bench_.finish(is_last_)};
  }

  std::vector<Window> windows() override {
    if (!first_step_) return {};
    return {{bench_.problem(),
             stage_ ? stage_->parameters() : bench_.backend().read(StageBench::kParameters)}};
  }

  void visit(const io::Archive& archive) override {
    archive("first_step", first_step_);
    if (!first_step_) return;
    archive("stage", index_);
    archive.require(index_ < stages_.size());
    bench_.visit(archive);
    bool is_open = stage_ != nullptr;
    archive("is_open", is_open);
    if (!is_open) return;
    if (!stage_) stage_ = make_stage(stages_[index_], bench_);
    archive("optimizer_state", *stage_);
  }

  bool reopen(const Budget& earlier) override {
    for (std::size_t k = 0; k < std::min(index_, earlier.steps.size()); ++k) {
      if (stages_[k].steps == earlier.steps[k]) continue;
      throw InputError(fmt::format(
          "train.{0} is over after its {1} steps, so resuming cannot give it more; raise those of "
          "a later stage, or start a new run from this result",
          k, earlier.steps[k]));
    }
    if (earlier.tolerance != bench_.plan().tolerance) bench_.reopen();
    return true;
  }

 private:
  std::vector<ir::TrainingStage> stages_;
  std::vector<double> start_;
  bool is_last_;
  Journal& journal_;
  StageBench bench_;
  std::optional<std::int64_t> first_step_;  // once it has started
  std::size_t index_ = 0;                   // of the stage that is open, or next
  std::unique_ptr<Stage> stage_;
};

class StagedWindows final : public Run {
 public:
  StagedWindows(const problem::Problem& whole, std::span<const Window> starts, Journal& journal)
      : count_(whole.plan().windows), journal_(journal), timeline_(whole, starts, journal) {}

  bool advance() override {
    if (!open_) {
      if (timeline_.is_over()) return false;
      const auto number = static_cast<double>(timeline_.outcomes().size() + 1);
      count_ > 1 ? timeline_.open_to(number / count_) : timeline_.open_for(timeline_.length());
      open_window();
    } else if (!open_->advance()) {
      timeline_.close(std::exchange(open_, nullptr)->finish().front());
    }
    return true;
  }

  std::vector<Outcome> finish() override { return timeline_.outcomes(); }

  std::vector<Window> windows() override {
    return timeline_.windows(open_ ? open_->windows() : std::vector<Window>());
  }

  void visit(const io::Archive& archive) override {
    archive("timeline", timeline_);
    bool is_open = open_ != nullptr;
    archive("is_open", is_open);
    if (!is_open) return;
    if (!open_) open_window();
    archive("open", *open_);
  }

  bool reopen(const Budget& earlier) override {
    return timeline_.outcomes().empty() && (!open_ || open_->reopen(earlier));
  }

 private:
  void open_window() {
    const Window* start = timeline_.start();
    if (!start && timeline_.previous()) start = &timeline_.previous()->window;
    open_ = std::make_unique<StagedRun>(timeline_.window(),
                                        start ? start->parameters : std::vector<double>(),
                                        timeline_.is_last(), journal_);
  }

  int count_;  // that the file asks for
  Journal& journal_;
  Timeline timeline_;
  std::unique_ptr<StagedRun> open_;
};

}  // namespace

std::unique_ptr<Run> make_staged_run(const problem::Problem& problem,
                                     std::span<const Window> starts, Journal& journal) {
  std::vector<network::Architecture> architectures = problem.architectures();
  if (stages_to_run(problem.plan()).front().optimizer == ir::Optimizer::Lm) {
    for (network::Architecture& each : architectures) each.frequency = kFirstFrequency;
  }
  const problem::Problem whole = problem.with_architectures(architectures);
  if (is_split(whole, starts)) return std::make_unique<StagedWindows>(whole, starts, journal);
  return std::make_unique<StagedRun>(
      whole, starts.empty() ? std::vector<double>() : starts.front().parameters, true, journal);
}

}  // namespace jetpinn::solver
