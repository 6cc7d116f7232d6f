#include "geometry/cell.hpp"

#include <algorithm>

#include "expr/evaluator.hpp"
#include "jetpinn/error.hpp"

namespace jetpinn::geometry {
namespace {

constexpr std::size_t kRound = 4096;  // candidates

/// Points in a cell's box.
class BoxPoints {
 public:
  BoxPoints(const Cell& cell, Method method, Random& random) : cell_(cell), random_(random) {
    const int dimension = cell.dimension();
    coordinates_.reserve(dimension);
    for (int i = 0; i < dimension; ++i) coordinates_.emplace_back(method, i, random);
  }

  void fill(std::size_t count, double* out, std::size_t stride) {
    auto coordinate = coordinates_.begin();
    for (std::size_t axis = 0; axis < cell_.sides.size(); ++axis) {
      const Interval side = cell_.sides[axis];
      const std::span<double> values(out + axis * stride, count);
      if (side.is_pinned()) {
        std::fill(values.begin(), values.end(), side.low);
        continue;
      }
      (coordinate++)->fill(values, random_);
      for (double& x : values) x = std::min(side.low + x * (side.high - side.low), side.high);
    }
  }

 private:
  const Cell& cell_;
  Random& random_;
  std::vector<UnitCoordinate> coordinates_;
};

/// Rounds of candidates, each with the filter's verdict.
class Candidates {
 public:
  Candidates(const Cell& cell, const expr::FixedProgram& filter, Method method, Random& random,
             std::size_t size)
      : box_(cell, method, random),
        filter_(filter),
        points_(size * cell.sides.size()),
        verdicts_(size) {}

  const std::vector<double>& next() {
    box_.fill(verdicts_.size(), points_.data(), verdicts_.size());
    filter_.run(points_.data(), verdicts_.data(), verdicts_.size());
    return verdicts_;
  }

  double coordinate(std::size_t axis, std::size_t point) const {
    return points_[axis * verdicts_.size() + point];
  }

 private:
  BoxPoints box_;
  expr::Evaluator filter_;
  std::vector<double> points_;
  std::vector<double> verdicts_;
};

}  // namespace

int Cell::dimension() const {
  const auto is_free = [](const Interval& side) { return !side.is_pinned(); };
  return static_cast<int>(std::count_if(sides.begin(), sides.end(), is_free));
}

double estimate_acceptance(const Cell& cell, std::size_t cells) {
  constexpr double kEnoughHits = 2048;
  constexpr double kMostTrials = 1 << 19;
  constexpr double kBudget = 1 << 25;  // coordinates
  const double most_trials =
      std::min(kMostTrials, kBudget / static_cast<double>(cells * cell.sides.size()));
  if (!cell.filter) return 1;
  Random random(0, 0, 0);
  Candidates candidates(cell, *cell.filter, Method::Sobol, random, kRound);
  double hits = 0;
  double trials = 0;
  while (hits < kEnoughHits && trials < most_trials) {
    for (const double verdict : candidates.next()) hits += verdict;
    trials += kRound;
  }
  return hits / trials;
}

void draw(const Cell& cell, Method method, Random& random, std::size_t count, double* out,
          std::size_t stride) {
  if (!cell.filter) {
    BoxPoints(cell, method, random).fill(count, out, stride);
    return;
  }
  const double expected = static_cast<double>(count) / cell.acceptance;
  const std::size_t size = std::min(kRound, static_cast<std::size_t>(1.1 * expected) + 8);
  Candidates candidates(cell, *cell.filter, method, random, size);
  for (std::size_t found = 0, tried = 0; found < count; tried += size) {
    if (static_cast<double>(tried) > 100 * expected) {
      throw RunError("a condition's filter rejects nearly every point; widen its place");
    }
    const std::vector<double>& verdicts = candidates.next();
    for (std::size_t i = 0; i < size && found < count; ++i) {
      if (verdicts[i] == 0) continue;
      for (std::size_t axis = 0; axis < cell.sides.size(); ++axis) {
        out[axis * stride + found] = candidates.coordinate(axis, i);
      }
      ++found;
    }
  }
}

}  // namespace jetpinn::geometry
