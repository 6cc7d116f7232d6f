#include <gtest/gtest.h>

#include <cmath>
#include <numbers>

#include "expr/compile.hpp"
#include "expr/evaluator.hpp"
#include "jetpinn/error.hpp"
#include "tests/expr/support.hpp"

namespace jetpinn::expr {
namespace {

using Point = std::array<double, 4>;

double value_at(Scope& scope, const std::string& content, const Point& point) {
  const FixedProgram program = compile_fixed(scope.graph(), {parse(scope, content)});
  double value = NAN;
  Evaluator(program).run(point.data(), &value, 1);
  return value;
}

std::string repeated(const std::string& part, int times) {
  std::string whole;
  for (int i = 0; i < times; ++i) whole += part;
  return whole;
}

TEST(Expression, FollowsTheUsualRules) {
  const double x = 0.5;
  const double y = -2;
  const std::vector<std::pair<std::string, double>> cases = {
      {"1 + 2*3 - 4/8", 6.5},
      {"8 - 2 - 1", 5},
      {"8/2/2", 2},
      {"2^3^2", 512},
      {"2**-1", 0.5},
      {"-y^2", -4},
      {"y^-3", -0.125},
      {"y^0", 1},
      {"+x - -y", -1.5},
      {".5e1 + 1.", 6},
      {"x^1.5", std::pow(x, 1.5)},
      {"x^0.5", std::sqrt(x)},
      {"y^70", 0x1p70},
      {"pi", std::numbers::pi},
      {"sqrt(x)", std::sqrt(x)},
      {"exp(x)", std::exp(x)},
      {"log(x)", std::log(x)},
      {"sin(x)", std::sin(x)},
      {"cos(x)", std::cos(x)},
      {"tan(x)", std::tan(x)},
      {"sinh(x)", std::sinh(x)},
      {"cosh(x)", std::cosh(x)},
      {"tanh(x)", std::tanh(x)},
      {"sech(x)", 1 / std::cosh(x)},
      {"asin(x)", std::asin(x)},
      {"acos(x)", std::acos(x)},
      {"atan(x)", std::atan(x)},
      {"atan2(y, x)", std::atan2(y, x)},
      {"erf(x)", std::erf(x)},
      {"abs(y)", 2},
      {"sign(y)", -1},
      {"floor(-x)", -1},
      {"min(x, y, 3)", y},
      {"max(x, y)", x},
      {"x < 0.5", 0},
      {"x <= 0.5", 1},
      {"x > y", 1},
      {"y >= x", 0},
      {"x > 0 or x > 1 and y > 0", 1},
      {"not x > 0 or y < 0", 1},
      {"not (x > 0 or y < 0)", 0},
      {"where(y > 0, log(y), 7)", 7},
      {"where(y < 0, 7, 1/0)", 7},
      {"diff(x^3*y, x, 2)", 6 * x * y},
      {"diff(x^2*y^2, x, y)", 4 * x * y},
      {"diff(x^3*y^2, x, 2, y, 2)", 12 * x},
      {"diff(sin(x), x, 8)", std::sin(x)},
      {"laplace(x^2 + y^2 + z^2 + t^2)", 6},
      {"diff(where(y > 0, sqrt(y), 3*y), y)", 3},
      {"diff((x - 0.5)^(y + 4), y)", 0},
  };
  Scope scope = make_scope();
  for (const auto& [content, expected] : cases) {
    EXPECT_NEAR(value_at(scope, content, {x, y, 1, 1}), expected, 1e-14) << content;
  }
}

TEST(Expression, DefinitionsComeInAnyOrderAndHaveDerivatives) {
  Scope scope = make_scope({{text("c_p"), text("flux_y + k")},
                            {text("flux"), text("k*where(left, x, 0)*y^2")},
                            {text("left"), text("x < 1")},
                            {text("k"), text("3")},
                            {text("w"), text("u_y")}});
  EXPECT_DOUBLE_EQ(value_at(scope, "c_p", {0.5, 2, 0, 0}), 9);
  EXPECT_EQ(parse(scope, "w_xt"), parse(scope, "u_tyx"));
}

TEST(Expression, DerivativesMatchFiniteDifferences) {
  std::mt19937 random(1);
  std::uniform_real_distribution<double> uniform(-1, 1);
  for (int trial = 0; trial < 400; ++trial) {
    Scope scope = make_scope();
    std::string content = random_expression(random, {"x", "y", "(x*y)"}, 3);
    const Point point = {uniform(random), uniform(random), 0, 0};
    for (const int axis : {0, 1, 0}) {
      constexpr double kStep = 1e-6;
      Point ahead = point;
      Point behind = point;
      ahead[axis] += kStep;
      behind[axis] -= kStep;
      const double slope =
          (value_at(scope, content, ahead) - value_at(scope, content, behind)) / (2 * kStep);
      content = fmt::format("diff({}, {})", content, scope.axes()[axis]);
      ASSERT_NEAR(value_at(scope, content, point), slope, 1e-6 * (1 + std::fabs(slope))) << content;
    }
  }
}

TEST(Expression, EvaluatesManyPointsAndResults) {
  Scope scope = make_scope();
  const Id product = parse(scope, "x*y");
  const FixedProgram program = compile_fixed(scope.graph(), {product, parse(scope, "2"), product});
  constexpr std::size_t kPoints = 301;
  std::vector<double> columns(2 * kPoints);
  for (std::size_t i = 0; i < columns.size(); ++i) columns[i] = static_cast<double>(i);
  std::vector<double> results(3 * kPoints, NAN);
  Evaluator(program).run(columns.data(), results.data(), kPoints);
  for (std::size_t i = 0; i < kPoints; ++i) {
    EXPECT_EQ(results[i], columns[i] * columns[kPoints + i]);
    EXPECT_EQ(results[kPoints + i], 2);
    EXPECT_EQ(results[2 * kPoints + i], results[i]);
  }
}

TEST(Expression, NestingStopsAt256) {
  Scope scope = make_scope();
  EXPECT_NO_THROW(parse(scope, repeated("sin(", 256) + "x" + repeated(")", 256)));
  EXPECT_THROW(parse(scope, repeated("(", 257) + "x" + repeated(")", 257)), InputError);
  for (const char* link : {"-", "x^", "not ", "(", "sin("}) {
    EXPECT_THROW(parse(scope, repeated(link, 100'000) + "x"), InputError) << link;
  }
}

TEST(Expression, LongChainsOfDefinitionsNeedNoRecursion) {
  constexpr int kLength = 30'000;
  std::vector<Declarations::Definition> definitions;
  for (int i = kLength; i > 0; --i) {
    definitions.push_back({text(fmt::format("d{}", i)), text(fmt::format("d{} + x", i - 1))});
  }
  definitions.push_back({text("d0"), text("0")});
  Scope scope = make_scope(definitions);
  EXPECT_EQ(value_at(scope, fmt::format("d{}_x", kLength), {1, 0, 0, 0}), kLength);
}

TEST(Expression, ExpansionIsBounded) {
  Scope scope = make_scope();
  EXPECT_THROW(parse(scope, "diff(tan(x*y/sin(z*x + y)), x, 32, y, 32, z, 32)"), InputError);
  EXPECT_LT(scope.graph().size(), kMaxNodes + 100);
}

TEST(Text, PutsTheCaretUnderTheSpot) {
  const auto message = [](const Text& where, std::size_t position) -> std::string {
    try {
      where.fail(position, "why");
    } catch (const InputError& error) {
      return error.what();
    }
  };
  EXPECT_EQ(message({"é +\tb", {"f", 3, 3}}, 5), "f:3: why\n  é + b\n      ^");
  EXPECT_EQ(message({"a +\n b +\n c\n", {"f", 3, 7}}, 5), "f:5: why\n   b +\n   ^");
  EXPECT_LT(message({repeated("x + ", 1000), {"f"}}, 2000).size(), 220U);
}

}  // namespace
}  // namespace jetpinn::expr
