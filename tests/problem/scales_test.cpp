#include <fmt/format.h>
#include <gmock/gmock.h>

#include <cmath>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <utility>

#include "backend/reference/reference_backend.hpp"
#include "network/initialization.hpp"
#include "tests/problem/support.hpp"

namespace jetpinn::problem {
namespace {

using Numbers = std::vector<double>;
using Texts = std::vector<std::string>;

testing::Matcher<double> between(double low, double high) {
  return testing::AllOf(testing::Gt(low), testing::Lt(high));
}

struct Range {
  double low;
  double high;
};

/// Written for the fields U and V and the axes x and t, in SI units.
struct Case {
  std::string name;
  std::string equations;                            // separated by ";"
  std::vector<std::pair<Texts, std::string>> held;  // at "x0", "x1", "t0" or "t1": equations
  Numbers lengths;                                  // of x and t; 0 for an axis that is absent
  std::vector<Range> truth;                         // of each field's exact solution
};

// clang-format off
const std::vector<Case> kCases = {
    {"wall with convection", "15*Uxx = 0",
     {{{"x0"}, "U = 400"}, {{"x1"}, "-15*Ux = 250*(U - 300)"}}, {0.06, 0}, {{350, 400}}},
    {"heated plate, soon", "3.6e6*Ut = 45*Uxx",
     {{{"t0"}, "U = 293"}, {{"x0"}, "-45*Ux = 1e5"}, {{"x1"}, "Ux = 0"}}, {0.5, 10}, {{293, 321}}},
    {"heated foil, late", "3.6e6*Ut = 45*Uxx",
     {{{"t0"}, "U = 293"}, {{"x0"}, "-45*Ux = 1e3"}, {{"x1"}, "Ux = 0"}}, {1e-3, 360}, {{293, 393}}},
    {"radiating wall", "20*Uxx + 2e4 = 0",
     {{{"x0"}, "Ux = 0"}, {{"x1"}, "-20*Ux = 5.67e-8*(U^4 - 300^4)"}}, {0.02, 0}, {{351, 351.2}}},
    {"fin", "200*1e-6*Uxx = 0.1*(U - 293)",
     {{{"x0"}, "U = 373"}, {{"x1"}, "Ux = 0"}}, {0.3, 0}, {{293.2, 373}}},
    {"cantilever with a tip load", "1.68e6*Uxxxx = 0",
     {{{"x0"}, "U = 0; Ux = 0"}, {{"x1"}, "Uxx = 0; 1.68e6*Uxxx = -1e3"}}, {3, 0}, {{0, 5.36e-3}}},
    {"pipe flow", "1e-3*(Uxx + Ux/X) = -20",
     {{{"x0"}, "Ux = 0"}, {{"x1"}, "U = 0"}}, {0.01, 0}, {{0, 0.5}}},
    {"fast forcing", "Uxx = -(40*pi)^2*sin(40*pi*X)",
     {{{"x0", "x1"}, "U = 0"}}, {1, 0}, {{-1, 1}}},
    {"nonlinear diffusion", "U*Uxx + Ux^2 = -8e6",
     {{{"x0", "x1"}, "U = 1"}}, {1, 0}, {{1, 1414}}},
    {"sound", "Ut + 1.42e5*Vx = 0; 1.2*Vt + Ux = 0",
     {{{"t0"}, "U = 101325 + 20*cos(pi*X); V = 0"}, {{"x0", "x1"}, "V = 0"}}, {1, 0.05},
     {{101305, 101345}, {-0.0484, 0.0484}}},
    {"spreading population", "Ut = 1e-4*Uxx + U*(1 - U/500)",
     {{{"t0"}, "U = exp(-100*X^2)"}, {{"x0", "x1"}, "Ux = 0"}}, {1, 20}, {{0, 500}}},
    {"RC circuit", "4.7e3*1e-7*Ut + U = 5", {{{"t0"}, "U = 0"}}, {0, 5e-3}, {{0, 5}}},
    {"long oscillation", "Utt + 1e4*U = 0",
     {{{"t0"}, "U = 0; Ut = 3"}}, {0, 1.25}, {{-0.03, 0.03}}},
    {"stiff kinetics", "Ut = -0.01*U; Vt = 0.01*U - 1e4*V",
     {{{"t0"}, "U = 2000; V = 0"}}, {0, 600}, {{5, 2000}, {0, 2e-3}}},
    {"logistic growth", "Ut = 0.5*U*(1 - U/1e6)", {{{"t0"}, "U = 100"}}, {0, 40}, {{100, 1e6}}},
};
// clang-format on

/// The problem's number is offset + factor · (the SI number).
struct Units {
  double length = 1;
  double origin = 0;
  double time = 1;
  double field = 1;
  double zero = 0;
  double equation = 1;
};

std::string quoted_equations(const std::string& equations, double factor) {
  std::string list = fmt::format("[\"{}*((", factor);
  for (const char c : equations) {
    list += c == '='   ? ") - ("
            : c == ';' ? fmt::format("))\", \"{}*((", factor)
                       : std::string(1, c);
  }
  return list + "))\"]";
}

std::string toml_of(const Case& c, const Units& units) {
  const Numbers high = {units.origin + units.length * c.lengths[0], units.time * c.lengths[1]};
  std::string toml = fmt::format("fields = [\"u\"{}]\nequations = {}\nconditions = [\n",
                                 c.truth.size() > 1 ? ", \"v\"" : "",
                                 quoted_equations(c.equations, units.equation));
  for (const auto& [ends, equations] : c.held) {
    Texts places;
    for (const std::string& end : ends) {
      const int axis = end[0] == 't' ? 1 : 0;
      const double low = axis == 0 ? units.origin : 0;
      places.push_back(fmt::format("{} = {}", end[0], end[1] == '0' ? low : high[axis]));
    }
    toml += fmt::format("{{ on = \"{}\", equations = {} }},\n", fmt::join(places, " or "),
                        quoted_equations(equations, 1 / units.equation));
  }
  toml += "]\n[network]\nwidth = 3\ndepth = 1\n[domain]\n";
  std::string definitions;
  const auto define = [&](const std::string& partial, double factor) {
    for (std::size_t field = 0; field < c.truth.size(); ++field) {
      const std::string own = "uv"[field] + (partial.empty() ? "" : "_" + partial);
      definitions += fmt::format("{}{} = \"({} - {})*{}\"\n", "UV"[field], partial, own,
                                 partial.empty() ? units.zero : 0, factor / units.field);
    }
  };
  define("", 1);
  if (c.lengths[0] > 0) {
    toml += fmt::format("x = [{}, {}]\n", units.origin, high[0]);
    definitions += fmt::format("X = \"(x - {})/{}\"\n", units.origin, units.length);
    for (int n = 1; n <= 4; ++n) define(std::string(n, 'x'), std::pow(units.length, n));
  }
  if (c.lengths[1] > 0) {
    toml += fmt::format("t = [0, {}]\n", high[1]);
    for (int n = 1; n <= 2; ++n) define(std::string(n, 't'), std::pow(units.time, n));
  }
  return toml + "[define]\n" + definitions;
}

/// Of the untrained network, at a few points of one term.
Numbers residuals(const Problem& problem, int term) {
  const auto backend = backend::make_reference_backend(problem.model());
  backend->reserve_vectors(1);
  backend->write(0, network::initial_parameters(problem.model(), 1));
  const std::size_t count = std::min<std::size_t>(problem.term_points(term).count, 8);
  backend->set_points(term, problem.sample(term, {.count = count}));
  return backend->residuals(0, term);
}

void expect_same_scaled_problem(const Problem& a, const Problem& b) {
  for (int term = 0; term < std::ssize(a.model().terms); ++term) {
    const Numbers expected = residuals(a, term);
    const Numbers actual = residuals(b, term);
    ASSERT_EQ(actual.size(), expected.size());
    for (std::size_t i = 0; i < actual.size(); ++i) {
      EXPECT_NEAR(actual[i], expected[i], 1e-6 * (1 + std::fabs(expected[i]))) << "term " << term;
    }
  }
}

TEST(Scales, MakeExactSolutionsOfOrderOne) {
  for (const Case& c : kCases) {
    const Problem problem = read(toml_of(c, {}));
    for (std::size_t field = 0; field < c.truth.size(); ++field) {
      const auto [shift, scale] = problem.field_scales()[field];
      const double reach =
          std::max(c.truth[field].high - shift, shift - c.truth[field].low) / scale;
      EXPECT_GT(reach, 1.0 / 3) << c.name << ": " << shift << " ± " << scale;
      EXPECT_LT(reach, 3) << c.name << ": " << shift << " ± " << scale;
    }
  }
}

TEST(Scales, GiveTheSameProblemInAnyUnits) {
  const std::vector<Units> others = {{.length = 1e3, .origin = 7, .time = 1.0 / 3600},
                                     {.zero = -273.15, .equation = 1e9},
                                     {.time = 1e6, .field = 1e-9, .equation = 1e-9}};
  for (const Case& c : kCases) {
    const Problem plain = read(toml_of(c, {}));
    for (const Units& units : others) {
      SCOPED_TRACE(toml_of(c, units));
      expect_same_scaled_problem(plain, read(toml_of(c, units)));
    }
  }
}

TEST(Scales, FitTheExactSolutionsOfThePublishedProblems) {
  const std::filesystem::path folder = JETPINN_SOURCE_DIR "/../shared/problems";
  if (!std::filesystem::exists(folder)) GTEST_SKIP() << "the problems are not here";
  int compared = 0;
  for (const auto& entry : std::filesystem::directory_iterator(folder)) {
    std::ifstream file(entry.path());
    const Problem problem({{std::istreambuf_iterator<char>(file), {}}, entry.path(), {}});
    if (!problem.reference()) continue;
    const ir::Points points = problem.sample(0, {.count = 256});
    Numbers coordinates;
    for (std::size_t p = 0; p < points.count; ++p) {
      for (const double x : problem.coordinates_of(points, 0, p)) coordinates.push_back(x);
    }
    for (const auto& [quantity, expression] : problem.reference()->expressions) {
      const auto field = std::ranges::find(problem.fields(), quantity);
      if (field == problem.fields().end()) continue;
      const auto [shift, scale] = problem.field_scales()[field - problem.fields().begin()];
      const auto [low, high] = std::ranges::minmax(problem.evaluate(expression, coordinates));
      EXPECT_THAT(std::max(high - shift, shift - low) / scale, between(0.25, 4))
          << entry.path() << ": " << quantity;
      ++compared;
    }
  }
  EXPECT_GT(compared, 10);
}

TEST(Scales, FollowAnOverrideButNotTheSeed) {
  const Problem plain = read(kHeat);
  expect_same_scaled_problem(plain, read(kHeat, {"run.seed=5", "sampling.interior=10"}));
  // The boundary's residual is u over its scale, whatever that is.
  const Problem larger = read(kHeat, {"scales.u=1e6"});
  EXPECT_EQ(larger.field_scales()[0].scale, 1e6);
  for (const double residual : residuals(larger, 2)) EXPECT_LT(std::fabs(residual), 10);
}

TEST(Scales, SizeUnknownsThatStartAtZeroOrInExp) {
  const Problem problem = read(R"toml(fields = ["T"]
    equations = ["T_t + speed*T_x = exp(log_diffusivity)*T_xx + heating"]
    conditions = [{ on = "interior", equations = "T = 300 + 20*sin(100*(x - 1e-4*t))" }]
    [domain]
    x = [0, 0.1]
    t = [0, 600]
    [unknowns]
    speed = 0
    log_diffusivity = -20
    heating = 0)toml");
  EXPECT_THAT(problem.unknowns()[0].scale, between(1e-4 / 3, 1e-4 * 3));
  EXPECT_NEAR(problem.unknowns()[1].scale, 1, 1e-9);
  EXPECT_THAT(problem.unknowns()[2].scale, between(0.2 / 3, 0.2 * 3));  // the size of T_t
}

TEST(Scales, DoNotLetAnEpidemicThatNeverStartsPass) {
  const Problem problem = read(R"toml(fields = ["S", "I"]
    equations = ["S_t = -3e-7*S*I", "I_t = 3e-7*S*I - 0.1*I"]
    conditions = [{ on = "t = 0", equations = ["S = 1e6", "I = 1"] }]
    [domain]
    t = [0, 200])toml");
  const auto [shift, scale] = problem.field_scales()[1];
  EXPECT_THAT(scale, between(1e5, 3e5));  // the peak is 3e5
  const auto backend = backend::make_reference_backend(problem.model());
  backend->reserve_vectors(1);  // zero parameters, so that I is its shift
  backend->set_points(1, problem.sample(1, {.count = 1}));
  const double per_case = backend->residuals(0, 1)[1] / (shift - 1);
  EXPECT_GT(per_case, 1e-2);
}

TEST(Scales, AnEnclosedSourceLiftsBothSides) {
  const std::string wire = R"toml(fields = ["A", "B"]
region = "disk(0, 0, 0.01)"
conditions = [
  { on = "interior and inside(core)", equations = "400*laplace(A) = -1e7" },
  { on = "interior and not inside(core)", equations = "laplace(B) = 0" },
  { on = "core", equations = ["A = B", "400*dn(A) = 2*dn(B)"] },
  { on = "boundary", equations = "B = 300" },
]
domain = { x = [-0.01, 0.01], y = [-0.01, 0.01] }
shapes = { core = "disk(0, 0, 0.005)" }
)toml";
  const Problem steady = read(wire);
  const Problem brief =
      read(wire, {"domain.t=[0, 1]", "conditions.0.equations=3e6*A_t = 400*laplace(A) + 1e7",
                  "conditions.1.equations=2e6*B_t = 2*laplace(B)",
                  "conditions.4={on='t = 0', equations=['A = 300', 'B = 300']}"});
  for (const int field : {0, 1}) {
    // The core ends 62.5 log 2 above the rim, and gains at most 3.3 in the first second.
    EXPECT_THAT(steady.field_scales()[field].scale, between(43.0 / 3, 43.0 * 3));
    EXPECT_THAT(brief.field_scales()[field].scale, between(3.3 / 3, 3.3 * 3));
  }
}

}  // namespace
}  // namespace jetpinn::problem
