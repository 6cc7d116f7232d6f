// The networks' lists of operations, run by the reference, against their formulas written out.

#include <cmath>
#include <numbers>
#include <stdexcept>

#include "backend/reference/reference_backend.hpp"
#include "tests/backend/suite/comparison.hpp"

namespace jetpinn::backend::suite {
namespace {

using network::Kind;
using network::Readout;

constexpr double kRounding = 1e-13;

Vector residuals_of(const Case& problem, int term = 0) {
  const auto backend = make_reference_backend(problem.model);
  load(*backend, problem);
  return backend->residuals(kParameters, term);
}

/// At the case's one point.
Vector outputs_of(const Case& problem) {
  Vector results = residuals_of(problem);
  results.pop_back();
  return results;
}

Vector tensor(const Case& problem, const std::string& name) {
  for (const ir::Tensor& each : problem.model.tensors) {
    const auto first = problem.parameters.begin() + each.first;
    if (each.name == "network.0." + name) return {first, first + each.size()};
  }
  throw std::out_of_range(name);
}

/// matrix · x + y
Vector multiply_add(const Vector& matrix, const Vector& x, Vector y) {
  for (std::size_t i = 0; i < matrix.size(); ++i) y.at(i / x.size()) += matrix[i] * x[i % x.size()];
  return y;
}

/// W - Wᵀ - γI
Vector antisymmetric(const Vector& triangle, int n, double gamma) {
  Vector upper;
  auto entry = triangle.begin();
  for (int i = 0; i < n * n; ++i) upper.push_back(i % n > i / n ? *entry++ : 0);
  Vector matrix = upper;
  for (int i = 0; i < n * n; ++i)
    matrix[i] -= upper[i % n * n + i / n] + (i % n == i / n ? gamma : 0);
  return matrix;
}

void advance(const Case& problem, const network::Architecture& a, int layer, const Vector& below,
             Vector& h) {
  const std::string name = "recurrent" + std::to_string(layer);
  Vector w = tensor(problem, name + ".state.weight");
  if (a.kind == Kind::AntisymmetricRnn) w = antisymmetric(w, a.width, a.gamma);
  const Vector z = multiply_add(w, h,
                                multiply_add(tensor(problem, name + ".input.weight"), below,
                                             tensor(problem, name + ".input.bias")));
  for (int i = 0; i < a.width; ++i) {
    h[i] = a.kind == Kind::AntisymmetricRnn ? h[i] + a.epsilon * std::tanh(z[i]) : std::tanh(z[i]);
  }
}

Vector run_recurrence(const Case& problem, const network::Architecture& a, const Vector& x,
                      int stages, int fields) {
  std::vector<Vector> h(a.depth, Vector(a.width));
  Vector outputs;
  for (int s = 0; s < stages; ++s) {
    for (int k = 0; k < a.depth; ++k) advance(problem, a, k, k == 0 ? x : h[k - 1], h[k]);
    const Vector y =
        multiply_add(tensor(problem, "output.weight"), h.back(), tensor(problem, "output.bias"));
    const int first = a.readout == Readout::PerStage ? s * fields : 0;
    outputs.insert(outputs.end(), y.begin() + first, y.begin() + first + fields);
  }
  return outputs;
}

TEST(Formula, GatedNetwork) {
  Case problem = make_case("formula", {{{Kind::Gated, 1, 1}, 1}}, {{{0}, {}, 1}});
  problem.parameters = {0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1};
  const double x = problem.points[0].values[0];
  const double z = std::tanh(0.7 * std::tanh(0.5 * x + 0.6) + 0.8);
  const double hidden = (1 - z) * std::tanh(0.1 * x + 0.2) + z * std::tanh(0.3 * x + 0.4);
  EXPECT_NEAR(outputs_of(problem)[0], 0.9 * hidden + 1, 1e-15);
}

TEST(Formula, RecurrentNetworks) {
  constexpr int kStages = 8;
  constexpr int kFields = 2;
  for (const Kind kind : {Kind::AntisymmetricRnn, Kind::Rnn}) {
    for (const Readout readout : {Readout::Shared, Readout::PerStage}) {
      for (const int depth : {1, 2, 3}) {
        network::Architecture a = recurrent(kind, 5);
        a.readout = readout;
        a.depth = depth;
        const Case problem = make_case("RNN", {{a, 2, kFields}}, {{{0}, {}, 1}}, {kStages});
        const Vector x = {problem.points[0].values[0], problem.points[0].values[1]};
        expect_close(outputs_of(problem), run_recurrence(problem, a, x, kStages, kFields),
                     kRounding);
      }
    }
  }
}

TEST(Formula, TheAntisymmetricRnnOfWidth32Has2145Parameters) {
  for (const int q : {1, 100}) {
    const Case problem =
        make_case("RNN", {{recurrent(Kind::AntisymmetricRnn, 32), 1}}, {}, {q + 1});
    EXPECT_EQ(problem.model.parameter_count, 2145);
  }
}

TEST(Formula, APeriodicInputBecomesItsCosineAndSine) {
  Case problem = make_case("periodic", {{{Kind::Mlp, 1, 1}, 2, 1, 1}}, {{{0}, {}, 1}});
  problem.parameters = {0.1, 0.2, 0.3, 0.4, 0.5, 0.6};
  const double angle = std::numbers::pi * problem.points[0].values[0];
  const double y = problem.points[0].values[1];
  const double hidden = std::tanh(0.1 * y + 0.2 * std::cos(angle) + 0.3 * std::sin(angle) + 0.4);
  EXPECT_NEAR(outputs_of(problem)[0], 0.5 * hidden + 0.6, kRounding);
}

TEST(Formula, FourierFeaturesKeepAnInputPeriodic) {
  const network::Architecture waves{.width = 3, .depth = 1, .fourier = {5, 2}};
  Case problem = make_case("Fourier", {{waves, 2, 1, 1}}, {{{0}, {{2}}, 1}});
  const Vector before = outputs_of(problem);
  problem.points[0].values[0] += 2;
  expect_close(outputs_of(problem), before, kRounding);
}

TEST(Formula, StageColumnsAndMixing) {
  Case problem = make_case("mixing", {{{Kind::Mlp, 3, 1}, 1}},
                           {{{0}, {}, 1}, {{0}, {}, 1, 1, Staging::Mixed}}, {.stages = 2});
  const double x = problem.points[0].values[0];
  problem.points[1].values = {x, 0.5, 2, 3, 7, 9};
  problem.model.terms[1].mixing = {10, 20, 30, 40};
  const Vector u = outputs_of(problem);
  const double first = u[0] * u[0] * 2 / (2 + 3) + 0.5 + 0.3;
  const double second = u[1] * u[1] * 7 / (2 + 9) + 0.5 + 0.3;
  expect_close(residuals_of(problem, 1),
               Vector{u[0] + 10 * first + 20 * second, u[1] + 30 * first + 40 * second}, kRounding);
}

TEST(Formula, UnknownsAreTheLastParametersAtEveryStage) {
  const Case problem =
      make_case("unknowns", {{{Kind::Mlp, 3, 1}}}, {{{1}, {}, 1}}, {.stages = 2, .unknowns = 2});
  const double first = problem.parameters.end()[-2];
  const double second = problem.parameters.back();
  EXPECT_EQ(outputs_of(problem), (Vector{first, second, first, second}));
}

}  // namespace
}  // namespace jetpinn::backend::suite
