#pragma once

// Evaluation is in double precision on the CPU. It takes physical coordinates as [point][axis] and
// gives [point][quantity], and a point's values depend neither on the other points nor on
// `threads`.

#include <cstddef>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "backend/backend.hpp"
#include "solve/window/window.hpp"

namespace jetpinn::solver {

/// Evaluates one window's networks, wherever the points lie. For one thread at a time.
class WindowEvaluator {
 public:
  /// The backend's memory grows no further past this many points.
  static constexpr std::size_t kChunk = 32768;

  /// Keeps no reference to `window`.
  WindowEvaluator(const Window& window, const std::vector<std::string>& quantities, int threads);
  WindowEvaluator(const Window& window, problem::Quantities quantities, int threads);

  std::vector<double> operator()(std::span<const double> coordinates);
  void evaluate(std::span<const double> coordinates, std::span<double> values);

 private:
  std::size_t axis_count_;
  problem::Quantities quantities_;
  std::unique_ptr<backend::Backend> backend_;
};

/// Throws InputError if there is no quantity, or a bad one.
problem::Quantities compile_quantities(const Window& window,
                                       const std::vector<std::string>& quantities);

/// Throws InputError unless the coordinates make whole points.
std::size_t count_points(std::span<const double> coordinates, std::size_t axes);

}  // namespace jetpinn::solver
