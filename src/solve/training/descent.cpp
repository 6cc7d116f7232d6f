#include "solve/training/descent.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "train/adaptive_sampling.hpp"

namespace jetpinn::solver {
namespace {

#define kMostRowsPerParameter 2
constexpr std::size_t kFewestPoints = 32;
constexpr double kSamplingCost = 1000;  // of a point, in multiply-adds

bool all_finite(const std::vector<double>& values) {
  return std::ranges::all_of(values, [](double x) { return std::isfinite(x); });
}

/// A place needs fewer points the lower its dimension, but not by much among many dimensions.
double share_of_rows(const problem::Problem& problem, int term) {
  const problem::TermPoints& points = problem.term_points(term);
  const double equations = problem.model().terms[term].equations();
  if (points.interior) return equations;
  return equations * std::min(0.1 * points.dimension, 0.5);
}

}  // namespace

DescentState with_all_rows(DescentState state) {
  state.rows_per_parameter = kMostRowsPerParameter;
  return state;
}

bool has_data(const problem::Problem& problem) {
  for (int term = 0; term < std::ssize(problem.model().terms); ++term) {
    if (problem.term_points(term).is_data) return true;
  }
  return false;
}

std::vector<std::size_t> points_for_rows(const problem::Problem& problem, double rows) {
  const std::vector<ir::Term>& terms = problem.model().terms;
  double shares = 0;
  for (int term = 0; term < std::ssize(terms); ++term) {
    const problem::TermPoints& points = problem.term_points(term);
    if (!points.kept && points.count > 0) shares += share_of_rows(problem, term);
  }
  std::vector<std::size_t> counts;
  for (int term = 0; term < std::ssize(terms); ++term) {
    const problem::TermPoints& points = problem.term_points(term);
    const double per_point = terms[term].residuals_per_point();
    if (points.kept) {
      // Noise averages out over many rows, so these are thinned only where they would dominate.
      counts.push_back(std::min(
          points.count,
          std::max(kFewestPoints, static_cast<std::size_t>((terms[term].stages > 1 ? 0.7 : 2) *
                                                           rows / per_point))));
    } else if (points.count_given || points.count == 0) {
      counts.push_back(points.count);
    } else {
      const double own_rows = rows * share_of_rows(problem, term) / shares;
      counts.push_back(std::max(kFewestPoints, static_cast<std::size_t>(own_rows / per_point)));
    }
  }
  return counts;
}

IterationCost iteration_cost(const problem::Problem& problem) {
  constexpr double kPasses = 20;  // for the pool, and the step's corrections
  const ir::Model& model = problem.model();
  const double parameters = model.parameter_count;
  const std::vector<std::size_t> counts =
      points_for_rows(problem, kMostRowsPerParameter * parameters);
  double rows = 0;
  double passes = 0;
  for (std::size_t term = 0; term < counts.size(); ++term) {
    const double per_point = model.terms[term].residuals_per_point();
    const auto count = static_cast<double>(counts[term]);
    rows += count * per_point;
    passes += count * ir::cost_per_point(model, model.terms[term]) * (kPasses + 2 * per_point);
  }
  const double size = std::min(rows, parameters);
  return {passes + rows * parameters * size / 2 + size * size * size / 6,
          sizeof(double) * (rows * parameters + 2 * size * size)};
}

Descent::Descent(const problem::Problem& problem, backend::Backend& backend,
                 backend::VectorId parameters, DescentState state)
    : problem_(problem),
      model_(problem.model()),
      plan_(problem.plan()),
      backend_(backend),
      parameters_(parameters),
      state_(std::move(state)),
      optimizer_(backend, parameters, static_cast<int>(model_.terms.size())),
      pools_(model_.terms.size()),
      points_(model_.terms.size()),
      rows_(model_.terms.size()) {
  for (int term = 0; term < std::ssize(model_.terms); ++term) {
    corner_points_.emplace_back(problem, term, state_.fading);
  }
}

std::vector<double> Descent::sample() {
  const std::int64_t every = plan_.resample_every.value_or(1);
  const bool is_due = iterations_ == 0 || (every > 0 && iterations_ % every == 0);
  ++iterations_;
  if (!is_due) return backend_.losses(parameters_);
  const double growth = every == 0 ? HUGE_VAL : std::pow(1.03, every);
  state_.rows_per_parameter =
      std::min<double>(state_.rows_per_parameter * growth, kMostRowsPerParameter);
  return draw(false);
}

void Descent::sample_widely() { draw(true); }

std::vector<double> Descent::draw(bool whole_pools) {
  ++state_.batch;
  const std::vector<std::size_t> counts =
      points_for_rows(problem_, state_.rows_per_parameter * model_.parameter_count);
  std::vector<double> losses;
  pass_cost_ = 0;
  for (int term = 0; term < std::ssize(counts); ++term) {
    losses.push_back(counts[term] == 0 ? 0 : sample_term(term, counts[term], whole_pools));
  }
  return losses;
}

double Descent::sample_term(int term, std::size_t count, bool whole_pool) {
  const ir::Term& lowered = model_.terms[term];
  const problem::TermPoints& given = problem_.term_points(term);
  ir::Points& pool = pools_[term];
  if (!given.kept || pool.count == 0) {
    const std::size_t size =
        given.kept ? given.count : count * (plan_.adaptive.value_or(true) ? train::kPoolFactor : 1);
    pool = problem_.sample(
        term, {plan_.seed, problem::Stream::Training, given.kept ? 0 : state_.batch, 1, size});
  }
  std::vector<double> fading = corner_points_[term].join(problem_, pool);
  std::ranges::transform(fading, state_.fading.weights(problem_, term, pool), fading.begin(),
                         std::multiplies());
  backend_.set_points(term, pool);
  const std::vector<double> residuals = backend_.residuals(parameters_, term);
  std::vector<double> balanced(pool.count);
  double loss = 0;
  for (int row = 0; row < lowered.residuals_per_point(); ++row) {
    const double weight = balance_.weight(term, row / lowered.stages);
    for (std::size_t i = 0; i < pool.count; ++i) {
      const double square =
          fading[i] * residuals[row * pool.count + i] * residuals[row * pool.count + i];
      balanced[i] += weight * square;
      loss += square;
    }
  }

  const auto size = static_cast<double>(pool.count);
  train::TermRows& rows = rows_[term];
  rows = {lowered.equations(), lowered.stages, given.is_data, lowered.weight, fading};
  if (count < pool.count && !whole_pool) {
    train::Selection selection = train::select_points(
        pool, static_cast<int>(problem_.axes().size()), balanced, count, state_.batch);
    for (std::size_t k = 0; k < count; ++k) selection.weights[k] *= fading[selection.indices[k]];
    rows.point_weights = std::move(selection.weights);
    points_[term] = std::move(selection.points);
    backend_.set_points(term, points_[term]);
  } else {
    for (double& weight : rows.point_weights) weight /= size;
    points_[term] = pool;
  }
  // Every observation counts alike, whichever file it is in.
  for (double& weight : rows.point_weights) weight *= given.is_data && !whole_pool ? size : 1;

  const double point_cost = ir::cost_per_point(model_, lowered);
  pass_cost_ += point_cost * static_cast<double>(count);
  multiply_adds_ += size * (point_cost + kSamplingCost) +
                    2 * point_cost * static_cast<double>(count) * lowered.residuals_per_point();
  return loss / size;
}

bool Descent::linearize() {
  const std::vector<double> squared_norms = optimizer_.linearize();
  if (!all_finite(squared_norms) || !all_finite(optimizer_.residuals())) return false;
  for (std::size_t term = 0; term < rows_.size(); ++term) {
    rows_[term].weight = model_.terms[term].weight * (rows_[term].is_data ? state_.data_weight : 1);
    if (!rows_[term].is_data && !problem_.term_points(term).interior) rows_[term].weight *= 1;
  }
  optimizer_.scale_rows(balance_.row_scales(rows_, squared_norms));
  return true;
}

bool Descent::step() {
  const int passes = optimizer_.passes();
  optimizer_.set_damping(state_.damping);
  const bool lowered = optimizer_.step();
  state_.damping = optimizer_.damping();
  multiply_adds_ += pass_cost_ * (optimizer_.passes() - passes + 1);
  return lowered;
}

std::vector<double> Descent::weights() const {
  std::vector<double> by_term;
  for (int term = 0; term < std::ssize(rows_); ++term) {
    double sum = 0;
    for (int equation = 0; equation < rows_[term].equations; ++equation) {
      sum += balance_.weight(term, equation);
    }
    by_term.push_back(rows_[term].weight * sum / std::max(rows_[term].equations, 1));
  }
  return by_term;
}

}  // namespace jetpinn::solver
