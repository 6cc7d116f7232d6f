// Problems as the front end compiles them. The reference never runs an adjoint program, so these
// judge the compiled adjoints as well as every opcode in the kernels.

#include <map>
#include <numeric>
#include <random>

#include "backend/reference/reference_backend.hpp"
#include "expr/lower.hpp"
#include "problem/problem.hpp"
#include "tests/backend/suite/comparison.hpp"
#include "tests/expr/support.hpp"

namespace jetpinn::backend::suite {
namespace {

constexpr std::size_t kPoints = 21;

constexpr const char* kSettings = R"toml(
[domain]
x = [-1, 2]
y = [0, 2]
t = [0, 1]

[network]
width = 7
depth = 2

[run]
scaling = "inputs"
)toml";

Case lower(const std::string& name, const std::string& text) {
  const problem::Problem problem({text + kSettings, name + ".toml", {}});
  Case lowered{name, problem.model()};
  for (int term = 0; term < static_cast<int>(lowered.model.terms.size()); ++term) {
    lowered.points.push_back(problem.sample(term, {.count = kPoints}));
  }
  lowered.parameters = random_parameters(lowered.model);
  return lowered;
}

/// Each residual is a term of its own, so that its gradient is judged alone. `wave` changes sign,
/// and `unit` stays inside (0, 1).
void expect_residuals(const Candidate& candidate, const std::vector<std::string>& residuals) {
  std::string text = "fields = ['u', 'v']\nconditions = [\n";
  for (const std::string& residual : residuals) {
    text += "{ on = 'interior', equations = '" + residual + "' },\n";
  }
  text += "]\n[define]\nwave = 'sin(9*u + x)'\nunit = '0.5 + 0.4*wave'\n";
  Case lowered = lower("residuals", text);
  ASSERT_EQ(lowered.model.terms.size(), residuals.size());
  for (std::size_t t = 0; t < residuals.size(); ++t) lowered.model.terms[t].name = residuals[t];
  expect_like_reference(candidate, lowered);
}

/// Terms in the language's sample, which has two networks, unknowns, tables and a log parameter.
/// All have the same points, but for `step` along `axis`.
Case lower_sample(const std::string& name, const std::vector<std::string>& residuals, int axis = 0,
                  double step = 0) {
  const expr::Frame frame = expr::sample_frame();
  const network::Architecture small{.width = 5, .depth = 2};
  Case lowered{name, network::build_model({.networks = {{small, std::vector<bool>(4), 2},
                                                        {small, std::vector<bool>(3), 1}},
                                           .unknowns = 2})};
  lowered.parameters = random_parameters(lowered.model);
  Vector coordinates = random_vector(frame.axes.size() * kPoints, 5);
  for (std::size_t i = 0; i < coordinates.size(); ++i) {
    const int along = static_cast<int>(i / kPoints);
    coordinates[i] =
        std::lerp(frame.axes[along].low, frame.axes[along].high, (1 + coordinates[i]) / 2);
    if (along == axis) coordinates[i] += step;
  }
  expr::Scope scope(expr::sample_declarations());
  for (const std::string& residual : residuals) {
    expr::LoweredTerm term =
        expr::lower(scope.graph(), {expr::parse(scope, residual)}, frame, expr::Purpose::Training);
    ir::Points& points =
        lowered.points.emplace_back(ir::Points{kPoints, 1, Vector(term.term.columns * kPoints)});
    term.columns.fill({coordinates.data()}, points.values.data(), kPoints);
    term.term.name = residual;
    lowered.model.terms.push_back(std::move(term.term));
  }
  return lowered;
}

/// Each '#' becomes a smaller expression. Every form is finite for all finite operands.
std::string random_expression(std::mt19937& engine, int depth) {
  static const std::vector<std::string> kForms = {"(# + #)",
                                                  "(# - #)",
                                                  "(# * #)",
                                                  "(# / (2 + #^2))",
                                                  "sin(#)",
                                                  "tanh(#)",
                                                  "atan(#)",
                                                  "exp(-#^2)",
                                                  "sqrt(1 + #^2)",
                                                  "log(2 + #^2)",
                                                  "max(#, #)",
                                                  "where(# < 0.1, #, #)",
                                                  "at(#, y = 1 + sin(x), p = 1 + t*p/2)",
                                                  "integral(#, t, t/3, y/2, 2)"};
  if (depth == 0) return expr::sample_leaves()[engine() % expr::sample_leaves().size()];
  std::string text;
  for (const char c : kForms[engine() % kForms.size()]) {
    text += c == '#' ? random_expression(engine, depth - 1) : std::string(1, c);
  }
  return text;
}

std::vector<std::string> random_residuals(std::size_t count, int depth) {
  std::mt19937 engine(1);
  std::vector<std::string> residuals(count);
  for (std::string& residual : residuals)
    residual = "a*b*k*u + " + random_expression(engine, depth);
  return residuals;
}

Vector residuals_of(const Candidate& candidate, const Case& problem) {
  const std::unique_ptr<Backend> backend = candidate.make(problem.model);
  load(*backend, problem);
  return backend->residuals(kParameters, 0);
}

// Differences in single precision would show nothing, so the reference takes them for all.
const Candidate& differencer() {
  static const Candidate reference{"reference", make_reference_backend};
  return reference;
}

Vector central_difference(const std::function<Vector(double)>& function) {
  constexpr double kStep = 1e-6;
  Vector slopes = function(kStep);
  const Vector behind = function(-kStep);
  for (std::size_t i = 0; i < slopes.size(); ++i) slopes[i] = (slopes[i] - behind[i]) / (2 * kStep);
  return slopes;
}

double difference_tolerance(const Candidate& candidate) {
  return candidate.precision == ir::Precision::F64 ? 1e-7 : Tolerances().f32;
}

TEST_P(BackendSuite, LoweredProblems) {
  expect_like_reference(GetParam(), lower("burgers", R"toml(
    fields = ["u"]
    equations = ["u_t + u*u_x = 0.01/pi * u_xx"]
    conditions = [
      { on = "t = 0", equations = "u = -sin(pi*x)", weight = 3 },
      { on = "boundary", equations = "u = 0" },
    ])toml"));
  expect_like_reference(GetParam(), lower("stream function", R"toml(
    fields = ["psi", "p"]
    equations = ["u_t + u*u_x + v*u_y + p_x = 0.1*laplace(u)",
                 "v_t + u*v_x + v*v_y + p_y = 0.1*laplace(v)"]
    conditions = [{ on = "y = 2", equations = ["u = 1", "v = 0"] }]
    define = { u = "psi_y", v = "-psi_x" })toml"));
  expect_like_reference(GetParam(), lower("plate", R"toml(
    fields = ["w"]
    equations = ["w_xxxx + 2*w_xxyy + w_yyyy = 0", "w_xxyt = 0"]
    conditions = [{ on = "x = 2", equations = ["w = 0", "w_x = 0"] }])toml"));
}

TEST_P(BackendSuite, EveryFunctionOfAField) {
  std::vector<std::string> residuals = {"v * unit^2.5",
                                        "v * wave^3",
                                        "unit^v",
                                        "2^v",
                                        "v / unit",
                                        "atan2(wave, v)",
                                        "min(wave, v)",
                                        "max(wave, v)",
                                        "where(wave < v and not wave <= -0.8, u, v^2)",
                                        "where(wave > 0.5 or wave <= -0.5, u, v^2)"};
  for (const std::string name : {"sqrt", "log"}) residuals.push_back("v * " + name + "(unit)");
  for (const std::string name : {"exp", "sin", "cos", "tan", "sinh", "cosh", "tanh", "sech", "asin",
                                 "acos", "atan", "erf", "abs", "sign", "floor"}) {
    residuals.push_back("v * " + name + "(0.9*wave)");
  }
  expect_residuals(GetParam(), residuals);
}

TEST_P(BackendSuite, TheBranchNotTakenPoisonsNothing) {
  expect_residuals(GetParam(),
                   {"where(wave > 0.1, sqrt(wave), u)", "where(wave < 0.1, v, v * log(wave))",
                    "where(x > 0, u * sqrt(x), v)", "where(x > 0, u / max(x, 0) * x, v)",
                    "where(wave > 0.1, where(x > 0, sqrt(wave) * log(x), u), v)",
                    "where(wave > 0.1, diff(sqrt(wave), x), u)"});
}

// A tile's spare lanes hold no point. These residuals are not finite where the columns are 0.
TEST_P(BackendSuite, SpareLanesPoisonNothing) {
  expect_residuals(GetParam(), {"v / (2 + x)", "log((2 + x) * unit)", "sqrt(unit * (1 + t))"});
}

TEST_P(BackendSuite, RandomExpressions) {
  expect_like_reference(GetParam(), lower_sample("random", random_residuals(12, 3)));
}

TEST_P(BackendSuite, RandomDerivativesMatchFiniteDifferences) {
  static std::map<std::string, Vector> differences;
  int axis = 0;
  for (const std::string& residual : random_residuals(12, 2)) {
    axis = (axis + 1) % 4;
    const std::string derivative = fmt::format("diff({}, {})", residual, "xytp"[axis]);
    SCOPED_TRACE(derivative);
    if (!differences.contains(derivative)) {
      differences[derivative] = central_difference([&](double step) {
        return residuals_of(differencer(), lower_sample("moved", {residual}, axis, step));
      });
    }
    expect_close(residuals_of(GetParam(), lower_sample("derivative", {derivative})),
                 differences[derivative], difference_tolerance(GetParam()));
  }
}

TEST_P(BackendSuite, RandomGradientsMatchFiniteDifferences) {
  const Case problem = lower_sample("random", random_residuals(12, 2));
  const Vector direction = random_vector(problem.parameters.size(), 6);
  static const Vector kDifferences = central_difference([&](double step) {
    Case moved = problem;
    for (std::size_t i = 0; i < direction.size(); ++i) moved.parameters[i] += step * direction[i];
    const std::unique_ptr<Backend> reference = differencer().make(moved.model);
    load(*reference, moved);
    return reference->losses(kParameters);
  });
  const std::unique_ptr<Backend> backend = GetParam().make(problem.model);
  load(*backend, problem);
  Vector slopes(problem.model.terms.size());
  for (int term = 0; term < std::ssize(slopes); ++term) {
    backend->term_gradient(kParameters, term, kGradient);
    slopes[term] = std::inner_product(direction.begin(), direction.end(),
                                      backend->read(kGradient).begin(), 0.0);
  }
  expect_close(slopes, kDifferences, difference_tolerance(GetParam()));
}

}  // namespace
}  // namespace jetpinn::backend::suite
