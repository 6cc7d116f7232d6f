// Shapes, conditions, materials and units.

#include <fmt/format.h>

#include <numbers>

#include "tests/physics/support.hpp"

namespace jetpinn::physics {
namespace {

// The hole has a twentieth of the rim's length, and alone keeps the solution from being 0.
TEST(Space, AConditionOnASmallHole) {
  const Solution solution = train({R"toml(
    fields = "u"
    equations = "laplace(u) = 0"
    region = "rim - hole"
    conditions = [{ on = "hole", equations = "u = 1" }, { on = "rim", equations = "u = 0" }]
    domain = { x = [-1, 1], y = [-1, 1] }
    shapes = { rim = "disk(0, 0, 1)", hole = "disk(0, 0, 0.05)" }
    reference = { u = "log(sqrt(x^2 + y^2))/log(0.05)" })toml",
                                   {},
                                   {"network.width=8", "network.depth=4", "train.0.steps=200"}});
  EXPECT_LT(error(solution), 1e-2);
  EXPECT_NEAR(value(solution, "u", {0.03, -0.04}), 1, 1e-2);
}

// Each edge's flux is written out, so that a wrong normal cannot cancel against `normal(x)`.
TEST(Space, FluxOnEveryEdgeOfAnLShapeInBothWindings) {
  for (const std::string corners :
       {"0,0, 4,0, 4,1, 2,1, 2,2, 0,2", "0,2, 2,2, 2,1, 4,1, 4,0, 0,0"}) {
    const Solution solution = train({"region = 'polygon(" + corners + R"toml()'
      fields = "u"
      equations = "laplace(u) = u"
      conditions = [
        { on = "boundary and y < 1e-9", equations = "dn(u) = -0.8*exact" },
        { on = "boundary and x > 4 - 1e-9", equations = "dn(u) = -0.6*exact" },
        { on = "boundary and abs(y - 1) < 1e-9 and x > 2", equations = "dn(u) = 0.8*exact" },
        { on = "boundary and abs(x - 2) < 1e-9 and y > 1", equations = "dn(u) = -0.6*exact" },
        { on = "y = 2", equations = "dn(u) = 0.8*exact" },
        { on = "x = 0", equations = "dn(u) = 0.6*exact" },
      ]
      domain = { x = [0, 4], y = [0, 2] }
      define = { exact = "exp(0.8*y - 0.6*x)" }
      reference = { u = "exact" })toml"});
    EXPECT_LT(error(solution), 1e-4) << corners;
  }
}

TEST(Space, PeriodicAlongTwoAxes) {
  const Solution solution = train({R"toml(
    fields = "u"
    equations = "u - laplace(u) = (2 + pi^2)*sin(x + 1)*cos(pi*y) + 0.5"
    periodic = ["x", "y"]
    domain = { x = [0, "2*pi"], y = [1, 3] }
    reference = { u = "sin(x + 1)*cos(pi*y) + 0.5" })toml"});
  EXPECT_LT(error(solution), 1e-3);
  const double end = 2 * std::numbers::pi;
  for (const std::string quantity : {"u", "u_x", "u_xy"}) {
    EXPECT_NEAR(value(solution, quantity, {0, 1.3}), value(solution, quantity, {end, 1.3}), 1e-12);
    EXPECT_NEAR(value(solution, quantity, {2, 1}), value(solution, quantity, {2, 3}), 1e-12);
  }
}

TEST(Space, AConditionCouplesTwoFieldsThroughAProduct) {
  const Solution solution = train({R"toml(
    fields = ["heat", "salt"]
    equations = ["heat_xx = heat", "salt_xx = 2"]
    conditions = [
      { on = "x = 0", equations = ["heat = 1", "heat_x = 1", "salt = 1"] },
      { on = "x = 1", equations = "heat*salt = 5*exp(1)" },
    ]
    domain = { x = [0, 1] }
    reference = { heat = "exp(x)", salt = "x^2 + 3*x + 1" })toml"});
  EXPECT_LT(error(solution), 1e-5);
}

// A pipe wall of two layers, whose thermal resistances add up.
TEST(Space, HeatFluxAcrossAJumpInConductivity) {
  const Solution solution = train({R"toml(
    fields = ["T_steel", "T_wool"]
    region = "skin - bore"
    conditions = [
      { on = "interior and inside(steel)", equations = "laplace(T_steel) = 0" },
      { on = "interior and not inside(steel)", equations = "laplace(T_wool) = 0" },
      { on = "steel", equations = ["T_steel = T_wool", "10*dn(T_steel) = 2*dn(T_wool)"] },
      { on = "bore", equations = "T_steel = 400" },
      { on = "skin", equations = "T_wool = 300" },
    ]
    domain = { x = [-0.1, 0.1], y = [-0.1, 0.1] }
    [shapes]
    bore = "disk(0, 0, 0.05)"
    steel = "disk(0, 0, 0.075)"
    skin = "disk(0, 0, 0.1)")toml"});
  const double flow = 100 / (std::log(0.075 / 0.05) / 10 + std::log(0.1 / 0.075) / 2);
  EXPECT_NEAR(value(solution, "-10*x*T_steel_x", {0.06, 0}) / flow, 1, 1e-2);
  EXPECT_NEAR(value(solution, "-2*y*T_wool_y", {0, -0.09}) / flow, 1, 1e-2);
  EXPECT_NEAR(value(solution, "T_wool", {0.045, 0.06}), 400 - flow * std::log(1.5) / 10, 0.1);
}

// The integral of k dT is linear in x: 150 up to 400 K, and 225 more up to 500 K.
TEST(Space, ConductivityFromATableOfTemperatures) {
  const Solution solution = train({R"toml(
    fields = "T"
    equations = "diff(k*T_x, x) = 0"
    conditions = [{ on = "x = 0", equations = "T = 300" }, { on = "x = 0.2", equations = "T = 500" }]
    domain = { x = [0, 0.2] }
    tables = { k = "k.csv" })toml",
                                   {{"k.csv", "T,k\n200,0\n400,2\n600,3\n"}}});
  EXPECT_NEAR(value(solution, "T", {0.2 * 150 / 375}), 400, 0.1);
  for (const double x : {0.03, 0.17}) {
    EXPECT_NEAR(value(solution, "k*T_x", {x}) / (375 / 0.2), 1, 2e-3) << x;
  }
}

TEST(Space, AnIntegralNormalisesADensity) {
  const Solution solution = train({R"toml(
    fields = "p"
    equations = "p_x = -x*p"
    conditions = [{ on = "x = 0", equations = "integral(p, x, -2, 3) = 1" }]
    domain = { x = [-2, 3] }
    reference = { p = "exp(-x^2/2)/(sqrt(pi/2)*(erf(3/sqrt(2)) + erf(sqrt(2))))" })toml"});
  EXPECT_LT(error(solution), 1e-4);
}

/// A heated slab that cools at one face. The error is that of the rise in temperature.
double slab_error(double metre, double ambient, double factor) {
  return error(train({fmt::format(R"toml(
    fields = "T"
    equations = "factor*(k*T_xx + source*sin(pi*x/L)) = 0"
    conditions = [
      {{ on = "x = 0", equations = "T = ambient + 60" }},
      {{ on = "x = L", equations = "-k*dn(T) = h*(T - ambient)" }},
    ]
    domain = {{ x = [0, "L"] }}
    reference = {{ rise = "60 + slope*x + bulge*sin(pi*x/L)" }}
    [define]
    metre = {}
    ambient = {}
    factor = {}
    L = "0.02*metre"
    k = "15/metre"
    h = "900/metre^2"
    source = "2e7/metre^3"
    bulge = "source*L^2/(k*pi^2)"
    slope = "(k*bulge*pi/L - 60*h)/(k + h*L)"
    rise = "T - ambient")toml",
                                  metre, ambient, factor),
                      {},
                      {"train.0.steps=30"}}));
}

TEST(Space, OtherUnitsGiveTheSameError) {
  const double in_si = slab_error(1, 293.15, 1);
  EXPECT_LT(in_si, 1e-3);
  const std::map<std::string, double> restated = {{"millimetres", slab_error(1000, 293.15, 1)},
                                                  {"Celsius", slab_error(1, 20, 1)},
                                                  {"times 1e9", slab_error(1, 293.15, 1e9)}};
  for (const auto& other : restated) {
    EXPECT_LT(other.second, std::min(1e-3, 3 * in_si)) << other.first;
    EXPECT_GT(other.second, in_si / 3) << other.first;
  }
}

}  // namespace
}  // namespace jetpinn::physics
