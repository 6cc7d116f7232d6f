#include "solve/training/corner_fading.hpp"

#include <algorithm>
#include <cmath>

namespace jetpinn::solver {

std::vector<double> squared_distances(const problem::Problem& problem,
                                      const CornerFading::Corner& corner,
                                      const ir::Points& points) {
  std::vector<double> squares(points.count);
  for (std::size_t axis = 0; axis < corner.size(); ++axis) {
    if (std::isnan(corner[axis])) continue;
    const double at = problem.axes()[axis].scaled(corner[axis]);
    const double* scaled = points.values.data() + axis * points.count;
    for (std::size_t i = 0; i < points.count; ++i)
      squares[i] += (scaled[i] - at) * (scaled[i] - at);
  }
  return squares;
}

bool CornerFading::has(const Corner& corner) const {
  const auto same = [](double a, double b) { return a == b || (std::isnan(a) && std::isnan(b)); };
  return std::ranges::any_of(
      corners_, [&](const Corner& own) { return std::ranges::equal(own, corner, same); });
}

std::vector<double> CornerFading::weights(const problem::Problem& problem, int term,
                                          const ir::Points& points) const {
  // The residual falls as the squared distance inside, and as its root on the boundary. A boundary
  // that fades faster lets a flow leak through the corner.
  constexpr double kRadius = 0.5;
  const double power = problem.term_points(term).interior ? 2 : 0.5;
  std::vector<double> weights(points.count, 1);
  if (problem.term_points(term).exhaustive) return weights;
  for (const Corner& corner : corners_) {
    const std::vector<double> squares = squared_distances(problem, corner, points);
    for (std::size_t i = 0; i < points.count; ++i) {
      weights[i] =
          std::min(weights[i], std::pow(squares[i] / (squares[i] + kRadius * kRadius), power));
    }
  }
  return weights;
}

}  // namespace jetpinn::solver
