#include "solve/training/corner_points.hpp"

#include <algorithm>
#include <cmath>

#include "geometry/unit_points.hpp"

namespace jetpinn::solver {

CornerPoints::CornerPoints(const problem::Problem& problem, int term, const CornerFading& fading) {
  constexpr std::size_t kBatch = 1 << 16;
  const problem::TermPoints& place = problem.term_points(term);
  if (fading.corners().empty() || place.kept || place.count == 0) return;
  corners_ = fading.corners();
  dimension_ = place.interior ? 2 : 1;
  columns_.resize(problem.model().terms[term].columns);
  geometry::Random random(problem.plan().seed, term, 0);
  const int batches = place.interior ? 128 : 1;
  for (int batch = 0; batch < batches; ++batch) {
    const ir::Points points = problem.sample(
        term, {problem.plan().seed, problem::Stream::Training, -1 - batch, 1, kBatch});
    const std::vector<double> chance = chances(problem, points);
    for (std::size_t i = 0; i < kBatch; ++i) {
      if (chance[i] == 0 || random.uniform() > chance[i]) continue;
      for (std::size_t c = 0; c < columns_.size(); ++c)
        columns_[c].push_back(points.values[c * kBatch + i]);
    }
    candidates_ += kBatch;
  }
}

std::vector<double> CornerPoints::chances(const problem::Problem& problem,
                                          const ir::Points& points) const {
  constexpr double kReach = 0.2;
  const double core = dimension_ == 2 ? 0.008 : 0.004;  // within which all are taken
  std::vector<double> chance(points.count);
  for (const CornerFading::Corner& corner : corners_) {
    const std::vector<double> squares = squared_distances(problem, corner, points);
    for (std::size_t i = 0; i < points.count; ++i) {
      if (squares[i] > kReach * kReach) continue;
      const double own = std::pow(core * core / squares[i], dimension_ / 2.0) /
                         static_cast<double>(corners_.size());
      chance[i] = std::min(chance[i] + own, 1.0);
    }
  }
  return chance;
}

std::vector<double> CornerPoints::join(const problem::Problem& problem, ir::Points& pool) const {
  if (columns_.empty()) return std::vector<double>(pool.count, 1);
  const auto even = static_cast<double>(pool.count);
  ir::Points joined{pool.count + columns_.front().size(), 1, {}};
  for (std::size_t c = 0; c < columns_.size(); ++c) {
    const double* column = pool.values.data() + c * pool.count;
    joined.values.insert(joined.values.end(), column, column + pool.count);
    joined.values.insert(joined.values.end(), columns_[c].begin(), columns_[c].end());
  }
  pool = std::move(joined);
  std::vector<double> weights = chances(problem, pool);
  for (double& weight : weights)
    weight = static_cast<double>(pool.count) / (even + candidates_ * weight);
  return weights;
}

}  // namespace jetpinn::solver
