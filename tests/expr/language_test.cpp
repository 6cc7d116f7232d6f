// at, integral, tables, normals and shapes, before any lowering.

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>

#include "expr/compile.hpp"
#include "expr/sites.hpp"
#include "jetpinn/error.hpp"
#include "tests/expr/support.hpp"

namespace jetpinn::expr {
namespace {

using Point = std::array<double, 4>;

double value_at(const Graph& graph, Id id, const Point& point) {
  const Point normal = {0.6, -0.8};
  const FixedProgram program = compile_fixed(graph, {id});
  double value = NAN;
  Evaluator(program).run({point.data(), normal.data()}, &value, 1);
  return value;
}

std::string refusal(const std::function<void()>& action) {
  try {
    action();
  } catch (const InputError& error) {
    return error.what();
  }
  return "accepted";
}

TEST(Language, HasTheseValues) {
  const double x = 0.5;
  const double y = 1.5;
  const double t = 0.25;
  const std::vector<std::pair<std::string, double>> cases = {
      {"at(x - 2*y, x = y, y = x)", y - 2 * x},
      {"at(at(x*y, x = y^2), y = t)", t * t * t},
      {"diff(at(x^2, x = x*y), y)", 2 * x * x * y},
      {"at(diff(x^2, x), x = x*y)", 2 * x * y},
      {"at(x < 1, x = y)", 0},
      {"integral(cos(50*x), x, 0, 1)", std::sin(50) / 50},
      {"integral(exp(x), x, y, x)", std::exp(x) - std::exp(y)},
      {"diff(integral(sin(x*y), x, y, y^2), y)",
       3 * y * std::sin(y * y * y) - 2 * std::sin(y * y) -
           (std::cos(y * y) - std::cos(y * y * y)) / (y * y)},
      {"integral(x^3, x, 0, 2, 1)", 2},
      {"integral(cos(900*x), x, 0, 1, 300)", std::sin(900) / 900},
      {"integral(integral(x*y, y, 0, x), x, 0, 2)", 2},
      {"integral(integral(cos(19*x + y), y, 0, 1), x, 0, 1)",
       (std::cos(19) - std::cos(20) + std::cos(1) - 1) / 19},
      {"integral(integral(integral(exp(x + y + t), t, 0, 1), y, 0, 1), x, 0, 1)",
       std::pow(std::expm1(1), 3)},
      {"laplace(x^2 + y^2 + t^2 + p^2)", 4},
      {"diff(p^3, p, 2)", 12},
      {"normal(y)", -0.8},
      {"dn(x*y + t + p)", 0.6 * y - 0.8 * x},
      {"dn(dn(x*y))", -0.96},
      {"diff(dn(x*t), t) + integral(normal(x), t, 0, 1)", 1.2},
      {"inside(core)", 0},
      {"where(at(inside(core), y = t), 3, 4)", 3},
      {"integral(where(inside(core), 1, 0), y, 0, 2*sqrt(1 - x^2))", std::sqrt(0.75)},
      {"k_t + diff(at(k, x = 1), x) + a_x", 0},
  };
  Scope scope(sample_declarations());
  for (const auto& [content, expected] : cases) {
    const Id id = parse(scope, content);
    EXPECT_NEAR(value_at(scope.graph(), id, {x, y, t, 2}), expected, 1e-11) << content;
  }
}

TEST(Language, NestedIntegralsTakeFewerNodes) {
  Declarations declarations = sample_declarations();
  declarations.definitions.push_back({text("mass"), text("integral(u, x, 0, 1)")});
  Scope scope(declarations);
  const std::vector<std::pair<std::string, std::size_t>> cases = {
      {"mass + integral(v, y, 0, 1)", 2 * 32},
      {"integral(integral(u, x, 0, 1), y, 0, 1) + integral(v, t, 0, 1)", 16 * 16 + 32},
      {"integral(integral(integral(u, x, 0, 1), y, 0, 1), t, 0, 1)", 10 * 10 * 10},
      {"integral(mass, y, 0, 1)", 32 * 16},
  };
  for (const auto& [content, sites] : cases) {
    EXPECT_EQ(sites_of(scope.graph(), {parse(scope, content)}).size(), sites) << content;
  }
}

TEST(Language, TellsWhereFieldsAreRead) {
  Scope scope(sample_declarations());
  Graph& graph = scope.graph();
  const Id delayed = parse(scope, "u + where(t > 0.5, at(u, t = t - 0.5), 1)");
  const std::vector<SiteUse> sites = sites_of(graph, {delayed});
  ASSERT_EQ(sites.size(), 1U);
  EXPECT_EQ(sites[0].site, (Site{{2, parse(scope, "t - 0.5")}}));
  EXPECT_EQ(sites[0].when, parse(scope, "t > 0.5"));
  EXPECT_TRUE(moves_along(graph, {delayed}, 2));
  EXPECT_FALSE(moves_along(graph, {parse(scope, "at(u, x = t) + at(k*t, t = 0)")}, 2));
  EXPECT_TRUE(uses(graph, {parse(scope, "at(u, x = normal(x))")}, Node::Kind::Normal));
  EXPECT_FALSE(uses(graph, {delayed}, Node::Kind::Unknown));
}

TEST(Language, FindsTheNormal) {
  Scope scope = make_scope({{text("flux"), text("2*dn(u)")}});
  EXPECT_EQ(find_normal(scope, text("u = flux_t")), 4U);
  EXPECT_EQ(find_normal(scope, text("1 + normal(x)*dn(u)")), 4U);
  EXPECT_EQ(find_normal(scope, text("u_x = 0")), std::nullopt);
}

TEST(Language, ReadsColumnsWhereTheyAreAllowed) {
  Scope scope = make_scope();
  Headings headings;
  const Id difference =
      parse_expression(scope, text("col('x [mm]') - col(\"it's\")"), &headings).id;
  EXPECT_EQ(difference, scope.graph().subtract(scope.graph().given(0), scope.graph().given(1)));
  EXPECT_EQ(headings, (Headings{"x [mm]", "it's"}));
}

TEST(Table, InterpolatesOnUnevenGridsOfEverySize) {
  for (int count = 1; count <= 18; ++count) {
    Grid grid = {{{}, {-1, 0, 2}}, {}};
    for (int i = 0; i < count; ++i) {
      grid.knots[0].push_back(i * i);
      for (const double y : grid.knots[1]) grid.values.push_back(std::sin(i) * (1 + std::fabs(y)));
    }
    Graph graph;
    const Id table =
        interpolate(graph, grid, {graph.scale(2, graph.coordinate(0)), graph.coordinate(1)});
    for (int i = -1; i < count; ++i) {
      const double left = std::sin(std::max(i, 0));
      const double right = std::sin(std::min(i + 1, count - 1));
      for (const double share : {0.0, 0.3}) {
        const double knot = std::lerp(i * std::abs(i), (i + 1) * (i + 1), share);
        for (const double y : {-1.0, -0.4, 1.5, 2.0}) {
          EXPECT_NEAR(value_at(graph, table, {knot / 2, y}),
                      std::lerp(left, right, share) * (1 + std::fabs(y)), 1e-14);
        }
      }
    }
    EXPECT_TRUE(std::isnan(value_at(graph, table, {0, NAN})));
  }
}

TEST(Table, KeepsItsSlopeOnAFaceAndHasNoneBeyondAFieldsRange) {
  Declarations declarations = {{text("x")}, {}, {{text("T"), text("x")}}};
  const Grid grid = {{{0, 0.1, 0.3}}, {1, 2, 0}};
  declarations.tables = {{text("k"), {text("x")}, grid}, {text("c"), {text("S")}, grid}};
  declarations.definitions.push_back({text("S"), text("3*T")});
  Scope scope(declarations);
  EXPECT_NEAR(value_at(scope.graph(), parse(scope, "k_x"), {0.1 * 3}), -10, 1e-13);
  EXPECT_NEAR(value_at(scope.graph(), parse(scope, "c_x"), {0.01}), 30, 1e-13);
  EXPECT_EQ(value_at(scope.graph(), parse(scope, "c_x"), {0.2}), 0);
}

TEST(Language, RefusesTheseEquations) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"diff(c*u_x, x) + diff(at(m, y = 1)*u_x, x)", "accepted"},
      {"diff(where(inside(core), u, v), t)", "accepted"},
      {"diff(where(inside(core), 1, 2)*u_x, x)", "across a jump"},
      {"laplace(c*u)", "across a jump"},
      {"diff(at(c, x = floor(x)), x) + u", "across a jump"},
      {"at(u)", "write at(e, x = 1)"},
      {"at(u, 1)", "expected an axis"},
      {"at(u, x = 1, x = 0)", "named twice"},
      {"at(u, x = v)", "not on a field or an unknown"},
      {"at(u, x = 1/0)", "infinite or undefined"},
      {"at(dn(u), x = 1)", "only at the point itself"},
      {"integral(u, x, 0)", "write integral(e, x, a, b)"},
      {"integral(u, x, 0, a)", "not on a field or an unknown"},
      {"integral(u, x, 0, 1, 2.5)", "whole number from 1 to 1000"},
      {"integral(dn(u), y, 0, 1)", "only at the point itself"},
      {"diff(integral(u_tttt, t, 0, t), t)", "order above 4"},
      {"diff(dn(u), y)", "cannot be differentiated in space"},
      {"u*normal(p)", "space axes only"},
      {"u*core", "write inside(core)"},
      {"u*inside(core)", "a test, not a number"},
      {"u*col('x')", "unknown function 'col'"},
      {"u*sin('x)", "never closed"},
  };
  for (const auto& entry : cases) {
    Scope scope(sample_declarations());
    const std::string message = refusal([&] { parse_equation(scope, text(entry.first)); });
    EXPECT_NE(message.find(entry.second), std::string::npos) << entry.first << ": " << message;
  }
}

TEST(Language, RefusesCyclesThroughShapesAndTables) {
  Declarations declarations = sample_declarations();
  declarations.definitions.push_back({text("R"), text("where(inside(core), 1, 2)")});
  Declarations through_table = declarations;
  declarations.shapes[0].body = text("disk(0, 0, R)");
  EXPECT_NE(refusal([&] { const Scope scope(declarations); }).find("R -> core -> R"),
            std::string::npos);
  through_table.tables[0].arguments = {text("flux")};
  EXPECT_NE(refusal([&] { const Scope scope(through_table); }).find("flux -> c -> flux"),
            std::string::npos);
}

}  // namespace
}  // namespace jetpinn::expr
