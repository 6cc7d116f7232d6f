#include "solve/training/jacobian_size.hpp"

#include <algorithm>

#include "io/memory_limit.hpp"

namespace jetpinn::solver {
namespace {

/// A place needs fewer points the lower its dimension, but not by much among many dimensions.
double share_of_rows(const problem::Problem& problem, int term) {
  const problem::TermPoints& points = problem.term_points(term);
  const double equations = problem.model().terms[term].equations();
  return points.interior ? equations : equations * std::min(0.1 * points.dimension, 0.5);
}

}  // namespace

std::vector<std::size_t> points_for_rows(const problem::Problem& problem, double rows,
                                         Counts counts) {
  constexpr std::size_t kFewestPoints = 32;
  const std::vector<ir::Term>& terms = problem.model().terms;
  double shares = 0;
  for (int term = 0; term < std::ssize(terms); ++term) {
    const problem::TermPoints& points = problem.term_points(term);
    if (!points.kept && points.count > 0) shares += share_of_rows(problem, term);
  }
  std::vector<std::size_t> by_term;
  for (int term = 0; term < std::ssize(terms); ++term) {
    const problem::TermPoints& points = problem.term_points(term);
    const auto points_for = [&](double own_rows) {
      return std::max(kFewestPoints,
                      static_cast<std::size_t>(own_rows / terms[term].residuals_per_point()));
    };
    if (points.kept) {
      // Noise averages out over many observations, but not over one observation's stages.
      by_term.push_back(
          std::min(points.count, points_for((terms[term].stages > 1 ? 0.7 : 2) * rows)));
    } else if (points.count == 0 || (points.count_given && counts == Counts::Given)) {
      by_term.push_back(points.count);
    } else {
      by_term.push_back(points_for(rows * share_of_rows(problem, term) / shares));
    }
  }
  return by_term;
}

IterationCost iteration_cost(const problem::Problem& problem, Counts counts) {
  constexpr double kPasses = 20;  // for the pool, and the step's corrections
  const ir::Model& model = problem.model();
  const double parameters = model.parameter_count;
  const std::vector<std::size_t> points =
      points_for_rows(problem, kMostRowsPerParameter * parameters, counts);
  double rows = 0;
  double passes = 0;
  for (std::size_t term = 0; term < points.size(); ++term) {
    const double per_point = model.terms[term].residuals_per_point();
    const auto count = static_cast<double>(points[term]);
    rows += count * per_point;
    passes += count * ir::cost_per_point(model, model.terms[term]) * (kPasses + 2 * per_point);
  }
  const double size = std::min(rows, parameters);
  return {passes + rows * parameters * size / 2 + size * size * size / 6,
          sizeof(double) * (rows * parameters + 2 * size * size)};
}

Work work_allowed(const ir::TrainingPlan& plan) {
  return plan.tolerance.value_or(1) <= 1e-6 ? Work{6e13, 2e11} : Work{3e12, 1e11};
}

bool jacobian_is_affordable(const problem::Problem& problem, Counts counts) {
  const IterationCost cost = iteration_cost(problem, counts);
  return cost.multiply_adds <= work_allowed(problem.plan()).at_once &&
         3 * cost.bytes <= io::memory_limit().bytes;
}

bool suits_default_strategy(const problem::Problem& problem) {
  return problem.plan().uses_default_strategy() && jacobian_is_affordable(problem);
}

}  // namespace jetpinn::solver
