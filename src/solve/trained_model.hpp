#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "backend/backend.hpp"
#include "problem/problem.hpp"

namespace jetpinn::solver {

struct TrainedModel {
  problem::Problem problem;
  std::vector<double> parameters;
};

/// Evaluates quantities in double precision on the CPU, for one thread at a time. A point's values
/// do not depend on the other points or on `threads`.
class Evaluator {
 public:
  /// Memory grows no further past this many points.
  static constexpr std::size_t kChunk = 32768;

  Evaluator(const TrainedModel& model, const std::vector<std::string>& quantities, int threads);

  /// Takes [point][axis] and gives [point][quantity], with NaN outside the domain.
  std::vector<double> operator()(std::span<const double> coordinates);

  /// How many of all the points so far lay outside the domain.
  std::size_t outside() const { return outside_; }

 private:
  void evaluate_chunk(std::span<const double> coordinates, std::span<double> values);

  problem::Problem problem_;
  problem::Quantities quantities_;
  std::size_t quantity_count_;
  std::unique_ptr<backend::Backend> backend_;
  std::size_t outside_ = 0;
};

}  // namespace jetpinn::solver
