#pragma once

// What lies behind the public classes.

#include <filesystem>
#include <memory>
#include <mutex>
#include <optional>
#include <utility>
#include <vector>

#include "jetpinn/solution.hpp"
#include "solve/reference.hpp"
#include "solve/shared_evaluator.hpp"
#include "solve/trained_model.hpp"
#include "solve/training/training.hpp"

namespace jetpinn::solver {

struct ProblemData {
  problem::Problem problem;
  ReferenceValues reference;
};

/// Tells the last checkpoint that a run wrote from any other.
struct CheckpointStamp {
  explicit CheckpointStamp(const std::filesystem::path& file)
      : path(std::filesystem::canonical(file)), time(std::filesystem::last_write_time(file)) {}

  std::filesystem::path path;
  std::filesystem::file_time_type time;

  bool operator==(const CheckpointStamp&) const = default;
};

/// What a model file does not keep.
struct RunRecord {
  Problem problem;
  Summary summary;
  std::vector<HistoryRow> history;
  std::vector<GradientHistogram> histograms;
  std::optional<CheckpointStamp> checkpoint = {};
};

struct SolutionData {
  SolutionData(TrainedModel trained, int thread_count, std::optional<RunRecord> record)
      : model(std::move(trained)), threads(thread_count), run(std::move(record)) {}

  TrainedModel model;
  int threads;
  std::optional<RunRecord> run;

  mutable RecentEvaluators evaluators;
  mutable std::mutex errors_mutex;
  mutable std::optional<std::vector<ReferenceError>> errors;
};

struct Access {
  static Problem problem(std::shared_ptr<const ProblemData> data) {
    return Problem(std::move(data));
  }
  static const ProblemData& data(const Problem& problem) { return *problem.data_; }
  /// Null for a process alone.
  static mpi::Link* link(const Ranks& ranks) {
    return ranks.size() > 1 ? ranks.link_.get() : nullptr;
  }
  static const SolutionData& data(const Solution& solution) { return *solution.data_; }
  static Solution solution(std::shared_ptr<const SolutionData> data) {
    return Solution(std::move(data));
  }
};

/// Reads and checks it for training. Throws InputError.
Problem read_problem(problem::Source source);

}  // namespace jetpinn::solver
