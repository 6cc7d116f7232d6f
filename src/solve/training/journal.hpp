#pragma once

#include <chrono>
#include <cmath>
#include <optional>
#include <string>
#include <vector>

#include "io/archive.hpp"
#include "solve/training/training.hpp"

namespace jetpinn::solver {

/// What all parts of a run share: its hooks, its record, and the one clock.
class Journal {
 public:
  Journal(const TrainingHooks& hooks, std::optional<double> max_seconds)
      : hooks_(hooks), max_seconds_(max_seconds) {}

  std::unique_ptr<backend::Backend> make_backend(const ir::Model& model,
                                                 ir::Precision precision) const {
    return hooks_.make_backend(model, precision);
  }

  void log(const std::string& line) const { hooks_.log(line); }
  /// Logs one of the default strategy's decisions, and keeps it for the summary.
  void decide(const std::string& decision);

  std::int64_t& steps() { return result_.steps; }
  /// With those before a resumption, though `max_seconds` starts anew at each.
  double seconds() const { return earlier_seconds_ + elapsed(); }

  void add_row(ir::Optimizer optimizer, std::vector<double> losses, std::vector<double> weights);
  const HistoryRow& last_row() const { return result_.history.back(); }
  /// Overwrites the vector `scratch`.
  void add_histograms(const ir::Model& model, backend::Backend& backend,
                      backend::VectorId parameters, backend::VectorId scratch);
  /// The step of the latest histograms.
  std::optional<std::int64_t> histograms_step() const;

  /// Reports progress, and learns whether the run must stop. Time cannot run out on a run that
  /// `is_done`, or before its first step.
  void poll(ir::Optimizer optimizer, bool is_done = false);
  /// Interrupted or OutOfTime.
  std::optional<Ending> stop() const { return stop_; }

  /// Gives the next window this share of the time that is left, so that the last is solved too.
  /// That withdraws a stop for the last share.
  void allot(double share);

  TrainingResult take() { return std::move(result_); }

  /// `terms` is the problem's number of them.
  void visit(const io::Archive& archive, std::size_t terms);

 private:
  double elapsed() const;

  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  const TrainingHooks& hooks_;
  std::optional<double> max_seconds_;
  double deadline_ = max_seconds_.value_or(HUGE_VAL);
  std::optional<Ending> stop_;
  double earlier_seconds_ = 0;
  std::int64_t earlier_steps_ = 0;
  TrainingResult result_;
};

}  // namespace jetpinn::solver
