// The reference judges the other backends, and finite differences judge the reference.

#include <gtest/gtest-spi.h>

#include <cmath>
#include <map>

#include "backend/reference/reference_backend.hpp"
#include "tests/backend/suite/comparison.hpp"

namespace jetpinn::backend::suite {
namespace {

using math::Activation;
using network::Kind;

constexpr double kDifferenceTolerance = 1e-7;

/// f'(0), to fourth order in the step.
double slope(const std::function<double(double)>& f) {
  constexpr double kStep = 1e-3;
  return (8 * (f(kStep) - f(-kStep)) - (f(2 * kStep) - f(-2 * kStep))) / (12 * kStep);
}

std::unique_ptr<Backend> loaded_reference(const Case& problem) {
  std::unique_ptr<Backend> backend = make_reference_backend(problem.model);
  load(*backend, problem);
  return backend;
}

/// The recurrent networks have an embedding, and their three stages are their outputs.
std::vector<Case> small_cases(const std::vector<TermShape>& terms) {
  std::vector<Case> cases;
  for (const Kind kind : {Kind::Rnn, Kind::AntisymmetricRnn}) {
    network::Architecture architecture = recurrent(kind, 3);
    architecture.fourier = {1, 0.3};
    cases.push_back(
        make_case(std::to_string(cases.size()), {{architecture}}, terms, {.stages = 3}));
  }
  for (const Kind kind : {Kind::Mlp, Kind::Gated}) {
    for (const Activation activation : {Activation::Tanh, Activation::Sin, Activation::Silu}) {
      cases.push_back(make_case(std::to_string(cases.size()), {{{kind, 3, 2, activation}}}, terms));
    }
  }
  return cases;
}

/// The last output's jet at the case's one point, moved by `distance` times `vector`.
Vector moved_jet(Case problem, const Vector& vector, double distance) {
  for (std::size_t i = 0; i < vector.size(); ++i) {
    problem.points[0].values[i] += distance * vector[i];
  }
  const Vector results = loaded_reference(problem)->residuals(kParameters, 0);
  const int components = problem.model.terms[0].evaluations[0].layout.components();
  return {results.end() - 1 - components, results.end() - 1};
}

double component_slope(const Case& problem, int component, const Vector& vector) {
  return slope([&](double s) { return moved_jet(problem, vector, s)[component]; });
}

void move_parameter(Backend& backend, const Case& problem, std::size_t index, double distance) {
  Vector moved = problem.parameters;
  moved[index] += distance;
  backend.write(kParameters, moved);
}

/// Of all terms.
Vector moved_residuals(Backend& backend, const Case& problem, std::size_t index, double distance) {
  move_parameter(backend, problem, index, distance);
  Vector all;
  for (int term = 0; term < std::ssize(problem.points); ++term) {
    const Vector residuals = backend.residuals(kParameters, term);
    all.insert(all.end(), residuals.begin(), residuals.end());
  }
  return all;
}

void expect_gradient_is_slope(const Case& problem) {
  SCOPED_TRACE(problem.name);
  const auto backend = loaded_reference(problem);
  Vector multipliers(problem.model.terms.size(), 0.4);
  multipliers[0] = 1;
  backend->set_multipliers(multipliers);
  backend->gradient(kParameters, kGradient);

  Vector slopes(problem.parameters.size());
  for (std::size_t i = 0; i < slopes.size(); ++i) {
    slopes[i] = slope([&](double s) {
      move_parameter(*backend, problem, i, s);
      const Vector losses = backend->losses(kParameters);
      double loss = 0;
      for (std::size_t t = 0; t < losses.size(); ++t) {
        loss += multipliers[t] * problem.model.terms[t].weight * losses[t];
      }
      return loss;
    });
  }
  Record actual;
  Record expected;
  actual.add_by_layer("gradient", problem.model, backend->read(kGradient));
  expected.add_by_layer("gradient", problem.model, slopes);
  expect_close(actual, expected, kDifferenceTolerance);
}

void expect_jacobian_is_slope(const Case& problem) {
  SCOPED_TRACE(problem.name);
  const auto backend = loaded_reference(problem);
  const auto jacobian = backend->make_jacobian();
  const Vector norms = jacobian->evaluate(kParameters);
  jacobian->form_gram(Vector(norms.size(), 1), Gram::OfColumns);
  Vector summed_squares(norms.size());
  for (std::size_t i = 0; i < problem.parameters.size(); ++i) {
    std::map<double, Vector> residuals;  // by step
    const auto residuals_at = [&](double s) -> const Vector& {
      if (!residuals.contains(s)) residuals[s] = moved_residuals(*backend, problem, i, s);
      return residuals[s];
    };
    Vector column(residuals_at(0).size());
    for (std::size_t row = 0; row < column.size(); ++row) {
      column[row] = slope([&](double s) { return residuals_at(s)[row]; });
      summed_squares.at(row) += column[row] * column[row];
    }
    Vector unit(problem.parameters.size());
    unit[i] = 1;
    expect_close(jacobian->times(unit), column, kDifferenceTolerance);
  }
  expect_close(norms, summed_squares, kDifferenceTolerance);
}

TEST(Reference, EachDerivativeIsTheSlopeOfTheOneBelow) {
  for (const Case& problem : small_cases({{{0}, {{1, 2, 3, 4}}, 1}})) {
    const Vector jet = moved_jet(problem, {}, 0);
    int component = 1;
    for (const ir::Direction& direction : problem.model.terms[0].evaluations[0].layout.directions) {
      for (int order = 1; order <= direction.order; ++order, ++component) {
        const int below = order == 1 ? 0 : component - 1;
        EXPECT_NEAR(component_slope(problem, below, direction.vector) / jet[component], 1,
                    kDifferenceTolerance)
            << "case " << problem.name << ", component " << component;
      }
    }
  }
}

TEST(Reference, TheSumIsWeightedSecondDerivativesPlusDrift) {
  for (const Case& problem : small_cases({{{0}, {{1, 1, 2}, true}, 1}})) {
    const ir::JetLayout& layout = problem.model.terms[0].evaluations[0].layout;
    double sum = component_slope(problem, 0, layout.sum_drift);
    for (const int i : {0, 1}) {
      sum += layout.sum_weights[i] * component_slope(problem, 1 + i, layout.directions[i].vector);
    }
    EXPECT_NEAR(sum / moved_jet(problem, {}, 0)[layout.components() - 1], 1, kDifferenceTolerance)
        << "case " << problem.name;
  }
}

TEST(Reference, TheGradientIsTheSlopeOfTheLoss) {
  for (const Case& problem : small_cases({{{0}, {{1, 4}, true}, 3}, {{0, 0}, {{2}}, 2}})) {
    expect_gradient_is_slope(problem);
  }
  expect_gradient_is_slope(staged_medley("stages"));
}

TEST(Reference, TheJacobianIsTheSlopeOfTheResiduals) {
  for (const Case& problem : small_cases({{{0}, {{1, 3}, true}, 2}, {{0, 0}, {}, 3}})) {
    expect_jacobian_is_slope(problem);
  }
  expect_jacobian_is_slope(staged_medley("stages"));
}

void compare_numbers(double actual, double expected) {
  Record left;
  Record right;
  left.add("number", {&actual, 1});
  right.add("number", {&expected, 1});
  expect_close(left, right, 1e-10);
}

TEST(Comparison, RejectsSmallErrorsAndNumbersThatAreNotFinite) {
  EXPECT_FATAL_FAILURE(compare_numbers(1.000000001e-20, 1e-20), "relative error");
  EXPECT_FATAL_FAILURE(compare_numbers(NAN, 1), "relative error");
  EXPECT_FATAL_FAILURE(compare_numbers(NAN, NAN), "relative error");
  EXPECT_FATAL_FAILURE(compare_numbers(1, INFINITY), "relative error");
}

}  // namespace
}  // namespace jetpinn::backend::suite
