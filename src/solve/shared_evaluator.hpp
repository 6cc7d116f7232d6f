#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "jetpinn/evaluator.hpp"
#include "solve/trained_model.hpp"

namespace jetpinn::solver {

/// The points of one call, and where their values go.
struct EvaluationJob {
  std::size_t points = 0;
  /// Gives `count` points from `first` on as [point][axis], in `buffer` if they must be gathered.
  std::function<std::span<const double>(std::size_t first, std::size_t count,
                                        std::vector<double>& buffer)>
      read;
  double* values = nullptr;
  std::size_t point_stride = 1;  // among the values
  std::size_t quantity_stride = 1;
};

/// Sends each point to its window, and gives NaN where there is none. Any number of threads may
/// call it. Its own threads end with each call, so that a process can fork between calls.
class SharedEvaluator {
 public:
  /// The model must outlive its use.
  SharedEvaluator(const TrainedModel& model, std::vector<std::string> quantities);
  ~SharedEvaluator();

  const std::vector<std::string>& quantities() const { return quantities_; }

  Gaps run(const EvaluationJob& job, int threads) const;
  /// From [point][axis] to [point][quantity].
  Gaps run(std::span<const double> points, std::span<double> values, int threads) const;
  /// The same in new memory. Adds to `gaps`, if given.
  std::vector<double> values(std::span<const double> points, int threads,
                             Gaps* gaps = nullptr) const;

  /// Throws InputError unless there is room for just the values of so many points.
  void check_room(std::size_t points, std::span<const double> values) const;

 private:
  class Worker;

  problem::Quantities compiled(std::size_t window) const;
  std::unique_ptr<Worker> hire() const;

  const TrainedModel& model_;
  std::vector<std::string> quantities_;
  std::size_t axes_;
  double cost_per_point_ = 0;

  mutable std::mutex compiled_mutex_;
  mutable std::vector<std::optional<problem::Quantities>> compiled_;  // by window, on first use
  mutable std::mutex idle_mutex_;
  mutable std::vector<std::unique_ptr<Worker>> idle_;
};

/// The evaluators that a solution was last asked for. Safe to use from several threads.
class RecentEvaluators {
 public:
  /// Every call must give the same model.
  std::shared_ptr<const SharedEvaluator> get(const TrainedModel& model,
                                             const std::vector<std::string>& quantities);

 private:
  std::mutex mutex_;
  std::vector<std::shared_ptr<const SharedEvaluator>> evaluators_;  // the latest first
};

}  // namespace jetpinn::solver
