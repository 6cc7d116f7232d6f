#include <gtest/gtest.h>

#include <cmath>
#include <fstream>
#include <map>
#include <numbers>
#include <sstream>

#include "tests/problem/support.hpp"

namespace jetpinn::problem {
namespace {

TEST(Problem, HasWorkingDefaults) {
  const Problem problem = read(kHeat);
  ASSERT_EQ(problem.model().terms.size(), 3U);
  EXPECT_EQ(problem.model().terms[0].name, "pde");
  EXPECT_EQ(problem.model().terms[2].name, "condition.1");
  EXPECT_EQ(problem.axes()[0].name, "x");
  EXPECT_EQ(problem.term_points(0).count, 4096U);
  EXPECT_EQ(problem.term_points(1).count, 256U);
  EXPECT_FALSE(problem.term_points(1).kept);
  const ir::TrainingPlan plan = problem.plan();
  EXPECT_TRUE(plan.stages.empty());
  EXPECT_EQ(plan.annealing.every, 0);
  EXPECT_EQ(plan.precision, ir::Precision::F64);
  EXPECT_FALSE(plan.resample_every || plan.tolerance || plan.max_seconds || problem.reference());
}

TEST(Problem, ReadsEveryOption) {
  const Problem problem = read(kHeat + R"toml(
    [define]
    n = 8
    [network]
    kind = "gated"
    width = "2*n"
    depth = 3
    activation = "silu"
    [sampling]
    interior = 1e3
    boundary = 12
    method = "lhs"
    every = 1
    [weighting]
    method = "annealing"
    every = 5
    statistic = 0.05
    weighted = true
    alpha = 0.1
    [[train]]
    steps = 1e4
    learning_rate = 2e-3
    decay = { rate = 0.9, every = 500 }
    [[train]]
    optimizer = "lbfgs"
    steps = 7
    history = 9
    [run]
    seed = 9007199254740993
    precision = "f32"
    scaling = "inputs"
    tolerance = 1e-4
    max_seconds = 60
  )toml");
  EXPECT_EQ(problem.plan().seed, 9007199254740993U);
  const std::string description = problem.describe();
  for (const char* line :
       {"gated, depth 3, width 16, silu; 977 parameters", "on interior: 1000 points",
        "on boundary: 12 points", "lhs, drawn afresh every 1 step", "d/dt, d2/dxdx",
        "every 5 steps by the 0.05 quantile of the weighted gradient, alpha 0.1",
        "adam, 10000 steps, learning rate 0.002, times 0.9 every 500 steps",
        "lbfgs, 7 steps, history 9", "f32, tolerance 0.0001, at most 60 s"}) {
    EXPECT_NE(description.find(line), std::string::npos) << line << " in\n" << description;
  }
}

TEST(Problem, LeavesToTheStrategyWhatTheFileLeavesOpen) {
  const auto architecture = [](const Overrides& overrides) {
    return read(kHeat, overrides).architectures().front();
  };
  EXPECT_TRUE(architecture({}).free_size && architecture({}).free_activation);
  EXPECT_FALSE(architecture({"network.activation=tanh"}).free_activation);
  EXPECT_FALSE(architecture({"network.depth=3"}).free_size);
  EXPECT_EQ(architecture({"network.depth=3"}).width, 16);
  EXPECT_EQ(architecture({"network.width=3"}).depth, 8);
  EXPECT_EQ(architecture({"train={optimizer='lm',steps=1}"}).depth, 8);

  EXPECT_EQ(read(kHeat).plan().adaptive, std::nullopt);
  EXPECT_EQ(read(kHeat, {"sampling.method=adaptive"}).plan().adaptive, true);
  EXPECT_EQ(read(kHeat, {"sampling.method=sobol"}).plan().adaptive, false);
  const Problem counted = read(kHeat, {"sampling.boundary=9"});
  EXPECT_TRUE(counted.term_points(1).count_given && !counted.term_points(0).count_given);
}

TEST(Problem, TakesOtherArchitecturesAndKeepsItsPoints) {
  const Problem problem = read(kHeat, {"unknowns.k=1", "equations=u_t = k*u_xx"});
  const Problem small = problem.with_architectures({{.width = 3, .depth = 1}});
  EXPECT_EQ(small.model().parameter_count, 3 * 3 + 4 + 1);
  EXPECT_EQ(small.unknowns().front().parameter, 13);
  EXPECT_EQ(problem.unknowns().front().parameter, problem.model().parameter_count - 1);
  EXPECT_EQ(probe(small, 0).points, probe(problem, 0).points);
  EXPECT_THROW(problem.with_architectures({}), InputError);
}

TEST(Problem, OverridesApplyInOrder) {
  const Problem problem = read(kHeat + "[train]\nsteps = 5",
                               {"network.width=50", "network.kind=gated", "train.0.steps=100",
                                "train.1={optimizer='lbfgs',steps=3}", "train.2.steps=4",
                                "domain.x.1=2*pi", "conditions.1.weight = 10", "network.width=7"});
  EXPECT_EQ(problem.architectures().front().width, 7);
  EXPECT_EQ(problem.architectures().front().kind, network::Kind::Gated);
  const std::vector<ir::TrainingStage> stages = problem.plan().stages;
  ASSERT_EQ(stages.size(), 3U);
  EXPECT_EQ(stages[0].steps, 100);
  EXPECT_EQ(stages[1].optimizer, ir::Optimizer::Lbfgs);
  EXPECT_EQ(problem.axes()[0].high, 2 * std::numbers::pi);
  EXPECT_EQ(problem.model().terms[2].weight, 10);
  EXPECT_EQ(Problem(problem.source()).describe(), problem.describe());
}

TEST(Problem, ReadsFilesAsWindowsSavesThem) {
  std::string text = "\uFEFF";
  for (const char c : kHeat) text += c == '\n' ? "\r\n" : std::string(1, c);
  EXPECT_EQ(read(text).describe(), read(kHeat).describe());
  EXPECT_TRUE(refusal(text + "[run]\r\nseed = -1\r\n").starts_with("cases/p.toml:11: "));
}

TEST(Problem, AcceptsDerivativesThatCrossNoJump) {
  for (const char* equation : {"u_t = diff(where(t < 1, 1, 2)*u_x, x)", "u_t = diff(abs(u)*u_x, x)",
                               "u_t = where(x < 0.5, 1, 2)*u_xx"}) {
    EXPECT_EQ(refusal(kHeat, {std::string("equations=") + equation}), "accepted");
  }
}

TEST(Problem, CountsEachConditionsPoints) {
  const Problem problem =
      read(kHeat, {"equations=[]", "conditions.0.points=33",
                   "conditions.1={on='boundary and t = 1', equations='u', points=50}",
                   "conditions.2={on='interior and x < 0.5', equations='u_t', name='left'}"});
  EXPECT_EQ(problem.model().terms[2].name, "left");
  EXPECT_EQ(problem.term_points(0).count, 33U);
  EXPECT_TRUE(problem.term_points(0).kept && !problem.term_points(0).exhaustive);
  EXPECT_EQ(problem.term_points(1).count, 2U);
  EXPECT_TRUE(problem.term_points(1).kept && problem.term_points(1).exhaustive);
  EXPECT_EQ(problem.term_points(2).count, 4096U);
}

TEST(Problem, ABatchDependsOnlyOnItsOwnDraw) {
  for (const char* method : {"random", "lhs", "sobol"}) {
    const Problem problem = read(kHeat, {std::string("sampling.method=") + method,
                                         "conditions.1={on='t = 0', equations='u = sin(pi*x)'}"});
    const Numbers one = problem.sample(1, {7, Stream::Training, 5, 1, 10}).values;
    const Numbers pool = problem.sample(1, {7, Stream::Training, 3, 3, 10}).values;
    EXPECT_EQ(one, Numbers(pool.end() - std::ssize(one), pool.end()));
    EXPECT_NE(one, problem.sample(1, {8, Stream::Training, 5, 1, 10}).values);
    EXPECT_NE(one, problem.sample(1, {7, Stream::Validation, 5, 1, 10}).values);
    EXPECT_NE(one, problem.sample(1, {7, Stream::Training, 5 + (1LL << 32), 1, 10}).values);
    EXPECT_NE(one, problem.sample(2, {7, Stream::Training, 5, 1, 10}).values);
  }
}

TEST(Problem, ScalesFarCoordinatesAndHoistsInDouble) {
  const Problem problem = read(kHeat, {"domain.t=[1.7e9, 1700000064]", "conditions.0.on=t = 1.7e9",
                                       "equations=u + t - 1.7e9", "run.scaling=inputs"});
  const ir::Points points = problem.sample(0, {0, Stream::Training, 0, 2, 50});
  ASSERT_EQ(points.values.size(), 2U * 3 * 50);
  for (std::size_t i = 0; i < points.count; ++i) {
    const double elapsed = problem.coordinates_of(points, 1, i)[1] - 1.7e9;
    EXPECT_EQ(points.values[200 + i], elapsed / 32 - 1);
    EXPECT_EQ(points.values[250 + i], elapsed);
  }
}

TEST(Problem, DerivativesOfTheNetworkMatchFiniteDifferences) {
  const Problem problem =
      read(kHeat, {"domain.y=[-3, 5]", "network={width=6,depth=2}", "define.w=x*(1 - x)*u"});
  const Numbers point = {0.3, 1.1, 0.7};
  for (const std::string name :
       {"u_x", "u_xt", "u_xxy", "u_xty", "u_xxyy", "u_xyyt", "u_tttx", "w_xy"}) {
    constexpr double kStep = 1e-5;
    const std::string lower = name.substr(0, name.size() == 3 ? 1 : name.size() - 1);
    const std::size_t axis = std::string("xty").find(name.back());
    Numbers ahead = point;
    Numbers behind = point;
    ahead[axis] += kStep;
    behind[axis] -= kStep;
    const double slope =
        (quantity_at(problem, lower, ahead) - quantity_at(problem, lower, behind)) / (2 * kStep);
    EXPECT_NEAR(quantity_at(problem, name, point), slope, 1e-7) << name;
  }
}

TEST(Problem, TheSumEqualsItsPartsTakenOneByOne) {
  const Problem problem =
      read(kHeat, {"domain.y=[-3, 5]", "network={width=6,depth=2,kind='gated'}",
                   "equations=u_t + u*u_x = 0.1*u_xx + 3*u_yy + x*y", "run.scaling=inputs"});
  ASSERT_EQ(problem.model().terms[0].evaluations[0].layout.components(), 4);
  const ir::Points points = problem.sample(0, {0, Stream::Training, 0, 1, 5});
  const Numbers residuals = results_of(problem.model(), points);
  for (std::size_t i = 0; i < points.count; ++i) {
    const Numbers point = problem.coordinates_of(points, 0, i);
    const auto part = [&](const char* name) { return quantity_at(problem, name, point); };
    EXPECT_NEAR(residuals[i],
                part("u_t") + part("u") * part("u_x") - 0.1 * part("u_xx") - 3 * part("u_yy") -
                    point[0] * point[2],
                1e-12);
  }
}

TEST(Problem, ServesEvaluation) {
  const Problem problem = read(kHeat +
                               "[define]\nk = 2\nflux = 'k*u_x'\n[reference]\nu = 0.1\n"
                               "'abs(u_x)' = 'k*x'\nwhere = 'x < t'");
  const Reference reference = problem.reference().value();
  ASSERT_EQ(reference.expressions.size(), 2U);
  EXPECT_EQ(reference.expressions[1].quantity, "abs(u_x)");
  const Numbers points = {0.25, 1, 0.5, 0};
  EXPECT_EQ(problem.evaluate(reference.expressions[0].expression, points), (Numbers{0.1, 0.1}));
  EXPECT_EQ(problem.evaluate(reference.expressions[1].expression, points), (Numbers{0.5, 1}));
  EXPECT_EQ(problem.evaluate(reference.where.value(), points), (Numbers{1, 0}));
  EXPECT_NE(refusal(kHeat, {"reference.file=u.csv"}).find("cases/u.csv"), std::string::npos);
  // A short product is no slip for the key 'file'.
  EXPECT_TRUE(read(kHeat + "[define]\nf = 'u'\ne = 2\n[reference]\n'f*e' = 1").reference());

  const Quantities quantities = problem.quantities({"k", "t"});
  EXPECT_TRUE(quantities.model().terms[0].adjoint.code.empty());
  EXPECT_EQ(results_of(quantities.model(), quantities.points(points)), (Numbers{2, 2, 1, 0}));
  EXPECT_THROW(problem.quantities({"v"}), InputError);

  for (const char* name : {"u", "u_xt", "flux", "flux_x"}) EXPECT_TRUE(problem.is_observable(name));
  for (const char* name : {"x", "k", "u_y", "u + 1", ""}) EXPECT_FALSE(problem.is_observable(name));
  EXPECT_TRUE(problem.contains(Numbers{1 + 1e-12, 0}));
  EXPECT_FALSE(problem.contains(Numbers{1 + 1e-5, 0}));
  EXPECT_FALSE(problem.contains(Numbers{0.5, NAN}));
}

TEST(Problem, SharedProblemsLowerWithoutComplaint) {
  const std::filesystem::path folder = JETPINN_SOURCE_DIR "/../shared/problems";
  if (!std::filesystem::is_directory(folder)) GTEST_SKIP() << "no " << folder;
  const std::map<std::string, int> components = {
      {"beam", 5},      {"burgers", 3},    {"cavity", 13}, {"helmholtz", 4},  {"klein_gordon", 4},
      {"kovasznay", 4}, {"oscillator", 3}, {"poisson", 4}, {"poisson_6d", 8}, {"wave", 4}};
  for (const auto& entry : std::filesystem::directory_iterator(folder)) {
    SCOPED_TRACE(entry.path());
    std::stringstream text;
    text << std::ifstream(entry.path()).rdbuf();
    const Problem problem({text.str(), entry.path(), {}});
    EXPECT_EQ(problem.missing_condition().value_or(""), "");
    EXPECT_EQ(problem.describe().find("nan"), std::string::npos);
    const auto expected = components.find(entry.path().stem());
    if (expected == components.end()) continue;
    EXPECT_EQ(problem.model().terms[0].evaluations[0].layout.components(), expected->second);
  }
}

}  // namespace
}  // namespace jetpinn::problem
