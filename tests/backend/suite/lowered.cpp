// Problems as the front end compiles them. The reference never runs an adjoint program, so these
// judge the compiled adjoints as well as every opcode in the kernels.

#include <random>

#include "problem/problem.hpp"
#include "tests/backend/suite/comparison.hpp"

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

/// Each '#' becomes a smaller expression. Every form is finite for all finite operands.
std::string random_expression(std::mt19937& engine, int depth) {
  static const std::vector<std::string> kLeaves = {"u",    "v",    "u_x", "v_t", "u_xx",
                                                   "v_yy", "u_xy", "x",   "t",   "0.7"};
  static const std::vector<std::string> kForms = {
      "(# + #)",       "(# - #)",      "(# * #)",   "(# / (2 + #^2))",
      "sin(#)",        "tanh(#)",      "atan(#)",   "exp(-#^2)",
      "sqrt(1 + #^2)", "log(2 + #^2)", "max(#, #)", "where(# < 0.1, #, #)"};
  if (depth == 0) return kLeaves[engine() % kLeaves.size()];
  std::string text;
  for (const char c : kForms[engine() % kForms.size()]) {
    text += c == '#' ? random_expression(engine, depth - 1) : std::string(1, c);
  }
  return text;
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
  std::mt19937 engine(1);
  std::vector<std::string> residuals(12);
  for (std::string& residual : residuals) residual = "u + " + random_expression(engine, 3);
  expect_residuals(GetParam(), residuals);
}

}  // namespace
}  // namespace jetpinn::backend::suite
