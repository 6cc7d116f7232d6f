#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "backend/backend.hpp"
#include "jetpinn/summary.hpp"
#include "solve/window/window.hpp"

namespace jetpinn::solver {

struct HistoryRow {
  std::int64_t step = 0;  // over all stages
  double seconds = 0;
  ir::Optimizer optimizer = ir::Optimizer::Adam;
  double loss = 0;              // the weighted sum
  std::vector<double> losses;   // by term, unweighted, on the training points
  std::vector<double> weights;  // by term: the user's weight times the annealed multiplier
};

/// How one term's gradient (with the user's weight, without the multiplier) is spread over one
/// layer's weight matrix. Bin k counts magnitudes from 10^(kFirstDecade + k / kBinsPerDecade) to
/// the next edge; the two end bins also take all that lies beyond them.
struct GradientHistogram {
  static constexpr int kFirstDecade = -12;
  static constexpr int kBinsPerDecade = 2;
  static constexpr int kBins = 36;

  std::int64_t step = 0;
  int term = 0;
  std::string layer;
  int zeros = 0;
  std::array<int, kBins> counts{};
};

/// Where a term's residual is largest.
struct WorstPoint {
  int term = 0;
  std::vector<double> coordinates;  // physical, by axis
  double residual = 0;              // scaled
};

struct TrainingResult {
  /// At least one, in order of time from the start. They end early if training did.
  std::vector<Window> windows;
  std::vector<double> standard_errors;  // by unknown, in its own units; empty if not estimated
  std::optional<WorstPoint> worst_point;
  std::vector<std::string> decisions;  // of the default strategy, in plain words
  Ending ending = Ending::StepsDone;
  std::string explanation;          // why it ended, in plain words
  std::optional<double> tolerance;  // that was in force; without one there is no verdict
  std::int64_t steps = 0;
  double seconds = 0;
  std::vector<double> fresh_losses;  // by term, unweighted, on points that training has not seen
  std::vector<HistoryRow> history;   // the last row is the final state
  std::vector<GradientHistogram> histograms;
};

struct TrainingHooks {
  backend::MakeBackend make_backend;
  /// Called at least about once a second with the latest row; returning false interrupts.
  std::function<bool(const HistoryRow&)> progress;
  std::function<void(const std::string&)> log;
  /// Whether each window gets a share of `max_seconds`, so that the last is solved too. A run that
  /// will be resumed does better to finish those that it can.
  bool shares_time = true;
};

/// `starts` are parts of the problem from its first time on, or the whole. As far as they reach,
/// training keeps their bounds and begins with their networks and parameters.
TrainingResult train(const problem::Problem& problem, const TrainingHooks& hooks,
                     std::vector<Window> starts = {});

}  // namespace jetpinn::solver
