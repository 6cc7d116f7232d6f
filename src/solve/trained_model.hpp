#pragma once

// Evaluation is in double precision on the CPU. An evaluator serves one thread at a time. It takes
// physical coordinates as [point][axis] and gives [point][quantity], and a point's values depend
// neither on the other points nor on `threads`.

#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "backend/backend.hpp"
#include "problem/problem.hpp"
#include "solve/training.hpp"

namespace jetpinn::solver {

struct TrainedModel {
  problem::Problem problem;     // over the whole time axis
  std::vector<Window> windows;  // at least one, in order of time; they may end early
};

/// Evaluates one window's networks, wherever the points lie.
class WindowEvaluator {
 public:
  /// The backend's memory grows no further past this many points.
  static constexpr std::size_t kChunk = 32768;

  /// Keeps no reference to `window`.
  WindowEvaluator(const Window& window, const std::vector<std::string>& quantities, int threads);

  /// Replaces the window's parameters, without compiling the quantities again.
  void set_parameters(const std::vector<double>& parameters);

  std::vector<double> operator()(std::span<const double> coordinates);

 private:
  std::size_t axis_count_;
  std::size_t quantity_count_;
  problem::Quantities quantities_;
  std::unique_ptr<backend::Backend> backend_;
};

/// How many points had no value.
struct Gaps {
  std::size_t outside = 0;    // of the region
  std::size_t unsolved = 0;   // in the region, but later than the last window
  std::size_t undefined = 0;  // in a window, but with NaN for some quantity
};

/// Sends each point to its window, and gives NaN where there is none.
class Evaluator {
 public:
  /// The model must outlive the evaluator.
  Evaluator(const TrainedModel& model, std::vector<std::string> quantities, int threads);

  std::vector<double> operator()(std::span<const double> coordinates);

  /// Among all the points so far.
  const Gaps& gaps() const { return gaps_; }

 private:
  std::optional<std::size_t> window_of(std::span<const double> point);
  WindowEvaluator& evaluator_of(std::size_t window);

  const TrainedModel& model_;
  std::vector<std::string> quantities_;
  int threads_;
  std::optional<std::size_t> time_axis_;
  // One at a time, because each has its own threads and there may be thousands of windows.
  std::size_t open_window_ = 0;
  WindowEvaluator open_;
  Gaps gaps_;
};

/// The weights that are not trained, such as Fourier frequencies.
const std::vector<double>& constants_of(const Window& window);

/// The position of the axis `t`, if there is one.
std::optional<std::size_t> time_axis(const problem::Problem& problem);

}  // namespace jetpinn::solver
