#include "solve/training/sensitivity.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "geometry/unit_points.hpp"
#include "solve/training/field_probe.hpp"

namespace jetpinn::solver {
namespace {

using Vector = std::vector<double>;

constexpr backend::VectorId kParameters = 0;

/// The Jacobian at a solution, in double, with all its rows.
struct Linearized {
  Linearized(const Window& window, DescentState state, const Journal& journal)
      : backend(journal.make_backend(window.problem.model(), ir::Precision::F64)),
        descent(window.problem, *backend, kParameters, for_inspection(std::move(state))) {
    backend->write(kParameters, window.parameters);
  }

  /// With about the least damping that rounding allows.
  bool factor() {
    descent.sample();
    if (!descent.linearize()) return false;
    for (int exponent = -15; exponent < 0; ++exponent) {
      damping = std::pow(10.0, exponent);
      if (descent.optimizer().factor(damping)) return true;
    }
    return false;
  }

  std::unique_ptr<backend::Backend> backend;
  Descent descent;
  double damping = 0;
};

/// Per unit step, by central differences.
template <class Function>
Vector derivative(Function function, const Vector& at, const Vector& direction) {
  constexpr double kStep = 1e-5;
  const double length =
      std::sqrt(std::inner_product(direction.begin(), direction.end(), direction.begin(), 0.0));
  const auto moved = [&](double step) {
    Vector parameters = at;
    for (std::size_t i = 0; i < at.size(); ++i) parameters[i] += step / length * direction[i];
    return function(parameters);
  };
  Vector slopes = moved(kStep);
  const Vector behind = moved(-kStep);
  for (std::size_t i = 0; i < slopes.size(); ++i) slopes[i] = (slopes[i] - behind[i]) / (2 * kStep);
  return slopes;
}

/// The squared sensitivities of one data equation's observations, and their squared residuals.
struct Scatter {
  double sensitivity = 0;
  double residual = 0;
  double observations = 0;
};

/// An observation's noise enters the rows of all its stages alike.
Scatter scatter_of(const train::TermRows& rows, const double* sensitivities,
                   const double* residuals) {
  Scatter scatter;
  const std::size_t points = rows.point_weights.size();
  for (std::size_t point = 0; point < points; ++point) {
    double sensitivity = 0;
    double residual = 0;
    for (int stage = 0; stage < rows.stages; ++stage) {
      sensitivity += sensitivities[stage * points + point];
      residual += residuals[stage * points + point] / rows.stages;
    }
    if (residual == 0) continue;  // a gap
    scatter.sensitivity += sensitivity * sensitivity;
    scatter.residual += rows.point_weights[point] * residual * residual;
    scatter.observations += rows.point_weights[point];
  }
  return scatter;
}

}  // namespace

std::optional<double> amplification(const Window& window, const DescentState& state,
                                    const Journal& journal) {
  constexpr int kIterations = 3;
  Linearized linearized(window, state, journal);
  if (!linearized.factor()) return std::nullopt;
  FieldProbe probe(window.problem);
  const Vector values = probe.values(window.parameters);
  Vector change = values;
  geometry::Random random(0, 0, 0);
  for (double& entry : change) entry = random.uniform() - 0.5;
  Vector direction;
  for (int iteration = 0; iteration < kIterations; ++iteration) {
    direction =
        linearized.descent.optimizer().inverse_times(probe.pull_back(window.parameters, change));
    change = derivative([&](const Vector& at) { return probe.values(at); }, window.parameters,
                        direction);
  }

  // Any few points leave some direction unseen, so its residual is measured on others.
  linearized.descent.sample_widely();
  linearized.backend->reserve_vectors(kParameters + 1);
  double squares = 0;
  for (int term = 0; term < std::ssize(window.problem.model().terms); ++term) {
    const auto residuals = [&](const Vector& at) {
      linearized.backend->write(kParameters, at);
      return linearized.backend->residuals(kParameters, term);
    };
    const Vector slopes = derivative(residuals, window.parameters, direction);
    const train::TermRows& rows = linearized.descent.rows()[term];
    for (std::size_t row = 0; row < slopes.size(); ++row) {
      squares += rows.point_weights[row % rows.point_weights.size()] * slopes[row] * slopes[row] /
                 rows.stages;
    }
  }
  return probe.relative_size(change, values) / std::sqrt(squares);
}

std::vector<double> standard_errors(const Window& window, const DescentState& state,
                                    const Journal& journal) {
  const problem::Problem& problem = window.problem;
  const std::vector<problem::Unknown>& unknowns = problem.unknowns();
  if (unknowns.empty() || !has_data(problem) || !jacobian_is_affordable(problem, Counts::Own))
    return {};
  Linearized linearized(window, state, journal);
  if (!linearized.factor()) return {};
  train::LevenbergMarquardt& optimizer = linearized.descent.optimizer();

  std::vector<double> errors;
  for (const problem::Unknown& unknown : unknowns) {
    Vector own(window.parameters.size());
    own[unknown.parameter] = 1;
    // The share of the unknown that only the damping holds in place.
    constexpr double kMostUnseen = 1e-2;
    if (linearized.damping * optimizer.inverse_times(own)[unknown.parameter] > kMostUnseen)
      return {};
    const Vector sensitivities = optimizer.sensitivities(own);
    double known = 0;      // the variance from data with a sigma
    double estimated = 0;  // and from the others
    double observations = 0;
    std::size_t first = 0;
    for (int term = 0; term < std::ssize(problem.model().terms); ++term) {
      const train::TermRows& rows = linearized.descent.rows()[term];
      for (int equation = 0; equation < rows.equations; ++equation) {
        const Scatter scatter =
            scatter_of(rows, sensitivities.data() + first, optimizer.residuals().data() + first);
        first += rows.point_weights.size() * rows.stages;
        if (!rows.is_data || scatter.observations == 0) continue;
        observations += scatter.observations;
        if (problem.term_points(term).has_sigma) {
          known += scatter.sensitivity;
        } else {
          estimated += scatter.sensitivity * scatter.residual / scatter.observations;
        }
      }
    }
    const double freedom = observations - static_cast<double>(unknowns.size());
    if (estimated > 0 && freedom < 1) return {};
    const double variance = known + (estimated > 0 ? estimated * observations / freedom : 0);
    errors.push_back(std::sqrt(variance) *
                     std::fabs(unknown.mapped(window.parameters[unknown.parameter]).slope));
  }
  return errors;
}

}  // namespace jetpinn::solver
