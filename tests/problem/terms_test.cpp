#include <gtest/gtest.h>

#include <cmath>

#include "tests/io/scratch.hpp"
#include "tests/problem/support.hpp"

namespace jetpinn::problem {
namespace {

const std::string kPlate = R"toml(fields = ["temp"]
equations = ["laplace(temp) = 1"]
conditions = [{ on = "boundary", equations = "temp = 0" }]
[domain]
x = [0, 4]
y = [0, 2]
)toml";

/// One equation's residual is `text` over its scale, whichever batch is drawn.
void expect_residual(const Problem& problem, int term, int equation, const std::string& text) {
  for (const int batch : {0, 1}) {
    const Probed probed = probe(problem, term, batch);
    ASSERT_FALSE(probed.points.empty());
    for (std::size_t i = 0; i < probed.points.size(); ++i) {
      const double expected =
          quantity_at(problem, text, probed.points[i]) / problem.equation_scales(term)[equation];
      EXPECT_NEAR(probed.residual(equation, i), expected, 1e-11 * (1 + std::fabs(expected)))
          << text;
    }
  }
}

Problem read_in(const test::Scratch& folder, const std::string& text, const Overrides& overrides,
                Purpose purpose = Purpose::Training) {
  return Problem({text, folder / "p.toml", overrides}, purpose);
}

TEST(Terms, TargetsFollowTheirPointsAfterResampling) {
  const Problem problem = read(kHeat, {"conditions.1.equations=u = exp(x)*cos(3*t)"});
  EXPECT_NE(probe(problem, 2, 0).points, probe(problem, 2, 1).points);
  expect_residual(problem, 1, 0, "u - sin(pi*x)");
  expect_residual(problem, 2, 0, "u - exp(x)*cos(3*t)");
}

TEST(Terms, FieldsWithLongNamesHaveNetworksAndInputsOfTheirOwn) {
  const Problem problem =
      read(kHeat, {"fields=['rho', 'cond', 'rho_e']", "define.u=rho*rho_e",
                   "equations=['rho_t = diff(cond*rho_x, x)', 'rho_e_t = rho_xx']",
                   "network=[{fields='cond', inputs='x', width=3, depth=1},"
                   "{fields=['rho_e', 'rho'], width=4, depth=1}]"});
  EXPECT_EQ(problem.model().parameter_count, (2 * 3 + 4) + (3 * 4 + 5 * 2));
  EXPECT_EQ(quantity_at(problem, "cond", {0.3, 0}), quantity_at(problem, "cond", {0.3, 2}));
  EXPECT_NE(quantity_at(problem, "rho", {0.3, 1}), quantity_at(problem, "rho_e", {0.3, 1}));
  expect_residual(problem, 0, 0, "rho_t - cond_x*rho_x - cond*rho_xx");
  expect_residual(problem, 0, 1, "diff(rho_e, t) - rho_xx");
  expect_residual(problem, 2, 0, "rho*rho_e");
}

TEST(Terms, PeriodicityHoldsAlongTwoAxesAtOnce) {
  for (const char* features : {"network.fourier.features=0", "network.fourier.features=5"}) {
    const Problem problem = read(kPlate, {"periodic=['x', 'y']", "domain.z=[0, 1]", features});
    for (const char* text : {"temp", "temp_x", "temp_yy", "temp_xy"}) {
      const auto at = [&](double x, double y) { return quantity_at(problem, text, {x, y, 0.2}); };
      EXPECT_NEAR(at(0, 0.7), at(4, 0.7), 1e-12) << text;
      EXPECT_NEAR(at(1.1, 0), at(1.1, 2), 1e-12) << text;
      EXPECT_GT(std::fabs(at(0, 0.7) - at(2, 0.7)), 1e-6) << text;
      EXPECT_GT(std::fabs(at(1.1, 0) - at(1.1, 1)), 1e-6) << text;
    }
    for (const Numbers& point : probe(problem, 1).points) EXPECT_EQ(point[2] * (1 - point[2]), 0);
  }
}

TEST(Terms, NormalsFollowTheirPointsRoundAHole) {
  const Problem problem =
      read(kPlate, {"define.R=0.5", "shapes.hole=disk(2, 1, R)", "region=box - hole",
                    "define.k=where(inside(disk(0, 0, 2*R)), 3, 1)",
                    "conditions.1={on='hole', equations='k*dn(temp) = 2'}"});
  expect_residual(problem, 2, 0, "-(temp_x*(x - 2) + temp_y*(y - 1))/R - 2");
  EXPECT_FALSE(problem.contains(Numbers{2, 1}));
  EXPECT_TRUE(problem.contains(Numbers{2.5, 1}));
  EXPECT_EQ(problem.evaluate("k", Numbers{0.5, 0.5, 1, 1}), (Numbers{3, 1}));
  EXPECT_EQ(problem.corners().size(), 4U);
  EXPECT_THROW(problem.quantities({"dn(temp)"}), InputError);
}

TEST(Terms, ParametersAreInputsWithoutABoundary) {
  const Problem problem = read(kHeat, {"parameters.k=[1e-4, 1, 'log']", "equations=u_t = k*u_xx"});
  expect_residual(problem, 0, 0, "u_t - k*u_xx");
  const ir::Points points = problem.sample(2, {0, Stream::Training, 0, 1, 256});
  int small = 0;
  for (std::size_t i = 0; i < points.count; ++i) {
    const Numbers point = problem.coordinates_of(points, 0, i);
    EXPECT_EQ(point[0] * (1 - point[0]), 0);
    small += point[2] < 1e-2 ? 1 : 0;
  }
  EXPECT_NEAR(small, 128, 2);
}

TEST(Terms, AnUnknownStartsWhereItIsToldAndKeepsItsRange) {
  const Problem problem = read(kHeat, {"unknowns={a=3, b={start=0.25, range=[0, 1]}}",
                                       "conditions.0.equations=u = a*sin(pi*x) + b*x"});
  expect_residual(problem, 1, 0, "u - 3*sin(pi*x) - 0.25*x");
  const Unknown& bounded = problem.unknowns().at(1);
  EXPECT_EQ(bounded.name, "b");
  EXPECT_NEAR(bounded.mapped(0).value, 0.25, 1e-15);
  EXPECT_NEAR(bounded.mapped(1).slope,
              (bounded.mapped(1.0001).value - bounded.mapped(0.9999).value) / 2e-4, 1e-7);
  EXPECT_LE(bounded.mapped(1e3).value, 1);
  EXPECT_GE(bounded.mapped(-1e3).value, 0);
}

TEST(Terms, ScalesAreAutomaticUnlessGivenOrTurnedOff) {
  const Overrides hot = {"conditions.0.equations=u = 300 + 50*sin(pi*x)",
                         "conditions.1.equations=u = 300"};
  const auto with = [&](const std::string& assignment) {
    Overrides overrides = hot;
    overrides.push_back(assignment);
    return read(kHeat, overrides);
  };
  EXPECT_NEAR(read(kHeat, hot).field_scales()[0].shift, 325, 25);
  expect_residual(read(kHeat, hot), 0, 0, "u_t - u_xx");

  const Problem plain = with("run.scaling=inputs");
  EXPECT_EQ(plain.equation_scales(1), Numbers{1});
  const Problem from_zero = with("scales.u={shift=0}");
  EXPECT_NEAR(from_zero.field_scales()[0].scale, 325, 25);
  EXPECT_EQ(from_zero.equation_scales(1), read(kHeat, hot).equation_scales(1));
  const Problem given = with("scales={u={size=7, shift=2}, pde=5}");
  EXPECT_EQ(given.equation_scales(0), Numbers{5});
  EXPECT_NEAR(quantity_at(given, "u", {0.3, 1}), 2 + 7 * quantity_at(plain, "u", {0.3, 1}), 1e-13);
  expect_residual(given, 0, 0, "u_t - u_xx");
}

TEST(Terms, AQuantityThatReachesBeyondTheDomainHasNoValue) {
  const Problem problem = read(kHeat);
  const Numbers values = values_at(problem, {"at(u, x = x + 0.5)"}, Numbers{0.25, 1, 0.75, 1});
  EXPECT_NEAR(values[0], quantity_at(problem, "u", {0.75, 1}), 1e-14);
  EXPECT_TRUE(std::isnan(values[1]));
  EXPECT_EQ(refusal(kHeat, {"equations=u_t = where(t > 1, at(u, t = t - 1), 0)"}), "accepted");
  EXPECT_EQ(refusal(kHeat, {"equations=u_t = at(u, x = x + 0.5)", "periodic=x", "conditions=[]"}),
            "accepted");
}

TEST(Terms, AQuantityThatReachesIntoAHoleHasNoValue) {
  const Problem problem = read(kHeat, {"domain.y=[0, 1]", "region=box - disk(0.5, 0.5, 0.1)"});
  for (const char* text : {"at(u, x = 0.5)", "integral(u, x, 0, 1)"}) {
    const Numbers values = values_at(problem, {text}, Numbers{0.1, 1, 0.2, 0.1, 1, 0.5});
    EXPECT_TRUE(std::isfinite(values[0])) << text;
    EXPECT_TRUE(std::isnan(values[1])) << text;
  }
}

TEST(DataTerms, GapsGiveZeroAndSigmaReplacesTheScale) {
  const test::Scratch folder;
  folder.write("d.csv", "u,site,t,flux,x\n1,a,0.5,,0.1\n,b,1,4,0.2\n3,c,1.5,5,0.3\n");
  // The flux has no value at the row that does not observe it.
  const Problem problem = read_in(
      folder, kHeat, {"define.flux=u_x*sqrt(x - 0.15)", "data={file='d.csv', sigma={u=0.5}}"});
  const TermPoints& points = problem.term_points(3);
  EXPECT_TRUE(points.is_data && points.kept && points.exhaustive && !points.has_sigma);
  const Probed probed = probe(problem, 3, 7);
  ASSERT_EQ(probed.points.size(), 3U);
  const auto at = [&](const char* text, int row) {
    return quantity_at(problem, text, probed.points[row]);
  };
  EXPECT_EQ(probed.residual(0, 0), 0);
  EXPECT_NEAR(probed.residual(0, 2), (at("flux", 2) - 5) / problem.equation_scales(3)[0], 1e-12);
  EXPECT_NEAR(probed.residual(1, 0), (at("u", 0) - 1) / 0.5, 1e-12);
  EXPECT_EQ(probed.residual(1, 1), 0);
  EXPECT_NEAR(probed.residual(1, 2), (at("u", 2) - 3) / 0.5, 1e-12);

  ASSERT_EQ(problem.notes().size(), 1U);
  EXPECT_HAS(problem.notes()[0], "site");
  for (const char* part : {"d.csv: 3 rows", "x from 0.1 to 0.3, t from 0.5 to 1.5",
                           "u: 2 values from 1 to 3, 1 gap  (sigma 0.5)", "site"}) {
    EXPECT_HAS(problem.describe(), part);
  }
  EXPECT_HAS(test::error_of([&] {
               read_in(folder, kHeat, {"data={file='d.csv', name='d', sigma={u=1}}", "scales.d=2"});
             }),
             "beside 'sigma'");
}

TEST(DataTerms, CanStandAloneAndPinAField) {
  const test::Scratch folder;
  folder.write("d.csv", "x,t,u\n0.1,0.5,1\n0.2,0.5,2\n");
  const Problem fit = read_in(folder, kHeat, {"equations=[]", "conditions=[]", "data.file=d.csv"});
  EXPECT_EQ(term_names(fit), Overrides{"data.0"});
  const Overrides snapshot = {"conditions=[]", "data.file=d.csv"};
  EXPECT_FALSE(read_in(folder, kHeat, snapshot).missing_condition());
  EXPECT_TRUE(read_in(folder, kHeat, {snapshot[0], snapshot[1], "equations=u_tt = u_xx"})
                  .missing_condition());
}

TEST(Evaluation, NeedsNoDataAndTakesTablesFromTheirCopies) {
  const test::Scratch folder;
  folder.write("d.csv", "x,t,u\n0.1,0.5,1\n");
  folder.write("k.csv", "k,x\n3,1\n1,0\n");
  const Problem problem = read_in(folder, kHeat,
                                  {"tables.k=k.csv", "equations=u_t = k*u_xx", "data.file=d.csv",
                                   "scales={u={size=2, shift=1}, pde=3}"});
  expect_residual(problem, 0, 0, "u_t - (1 + 2*x)*u_xx");
  EXPECT_HAS(problem.describe(), "k(x) from");

  const Problem stored({kHeat, "p.toml", problem.source().overrides, problem.files().copies()},
                       Purpose::Evaluation);
  EXPECT_TRUE(stored.model().terms.empty());
  EXPECT_EQ(quantity_at(stored, "k*u", {0.25, 1}), quantity_at(problem, "k*u", {0.25, 1}));
}

TEST(Description, ShowsWhereEachTermLies) {
  const std::string text =
      read(kPlate, {"region=box - rectangle(2, 1, 4, 2)", "unknowns.q={start=1, range=[0, 9]}",
                    "conditions.1={on='y = 2', equations='temp_y = q'}",
                    "conditions.2={on='x = 1 and y = 1', equations='temp = 3'}"})
          .describe();
  for (const char* part : {"75% of the box; x from 0 to 4, y from 0 to 2",
                           "0.5 times the size of a face of the box; x from 0 to 2, y = 2",
                           "1 isolated point; x = 1, y = 1", "q, from 1, within [0, 9]",
                           "gives temp of x, y", "region     box - rectangle"}) {
    EXPECT_HAS(text, part);
  }
}

}  // namespace
}  // namespace jetpinn::problem
