// Unknowns and observations.

#include <fmt/format.h>

#include "tests/physics/support.hpp"

namespace jetpinn::physics {
namespace {

TEST(Inverse, AnUnknownThatOnlyAnInitialConditionHolds) {
  const Solution solution = train(
      {R"toml(
    fields = "y"
    equations = "y_t = -y"
    conditions = [{ on = "t = 0", equations = "y = dose" }]
    domain = { t = [0, 2] }
    unknowns = { dose = 1 }
    data = [{ file = "late.csv" }])toml",
       {{"late.csv", fmt::format("y,t\n{},1.5\n{},2\n", 7 * std::exp(-1.5), 7 * std::exp(-2))}}});
  EXPECT_NEAR(value(solution, "dose", {1}), 7, 1e-4);
}

// A gap read as 0, or a value given to the wrong field, would bend the answer. Only `tracer` tells
// of its own rate and start.
TEST(Inverse, SeveralObservedFieldsWithDifferentGaps) {
  std::string csv = "daughter,t,tracer,parent\n";
  for (int row = 0; row < 12; ++row) {
    const double t = row / 5.5;
    const auto cell = [&](bool seen, double number, const char* gap) {
      return seen ? fmt::format("{}", number) : gap;
    };
    csv += fmt::format("{},{},{},{}\n", cell(row % 3 == 1, 3 - 2 * std::exp(-1.5 * t), ""), t,
                       cell(row > 7, 40 * std::exp(-0.4 * t), "NaN"),
                       cell(row % 2 == 0, 2 * std::exp(-1.5 * t), ""));
  }
  const Solution solution = train({R"toml(
    fields = ["parent", "daughter", "tracer"]
    equations = ["parent_t = -fast*parent", "daughter_t = fast*parent", "tracer_t = -slow*tracer"]
    domain = { t = [0, 2] }
    unknowns = { fast = 1, slow = { start = 1, range = [0, 5] } }
    data = [{ file = "seen.csv" }]
    [reference]
    parent = "2*exp(-1.5*t)"
    daughter = "3 - 2*exp(-1.5*t)"
    tracer = "40*exp(-0.4*t)")toml",
                                   {{"seen.csv", csv}}});
  EXPECT_LT(error(solution), 1e-4);
  EXPECT_NEAR(value(solution, "fast", {1}), 1.5, 1e-4);
  EXPECT_NEAR(value(solution, "slow", {1}), 0.4, 1e-4);
}

TEST(Inverse, TwoSnapshotsAcrossOneDiscreteStep) {
  std::string csv = "t,x,T\n";
  for (const int t : {0, 1}) {
    for (int i = t; i <= 30; ++i) {
      const double x = i / 5.0;
      csv += fmt::format("{},{},{}\n", t, x, 300 + 20 * std::exp(-0.2 * t) * std::sin(x - 1.5 * t));
    }
  }
  const Solution solution = train({R"toml(
    fields = "T"
    equations = "T_t + speed*T_x = kappa*T_xx"
    periodic = "x"
    domain = { x = [0, "2*pi"], t = [0, 1] }
    time = { stages = 5 }
    unknowns = { speed = 0, kappa = { start = 1, range = [0, 2] } }
    data = [{ file = "snapshots.csv" }])toml",
                                   {{"snapshots.csv", csv}}});
  EXPECT_NEAR(value(solution, "speed", {1, 0.5}), 1.5, 1e-4);
  EXPECT_NEAR(value(solution, "kappa", {1, 0.5}), 0.2, 1e-4);
}

struct Training {
  std::string optimizer;
  int steps;
  double tolerance;
};

TEST(Inverse, UnknownsUnderEveryOptimiserInBothPrecisions) {
  const std::string text = R"toml(
    fields = "y"
    equations = "y_t = supply - rate*y"
    conditions = [{ on = "interior", equations = "y = 1.5 - exp(-2*t)", points = 30 }]
    domain = { t = [0, 1] }
    unknowns = { supply = 2, rate = { start = 1, range = [0, 10] } }
    sampling = { interior = 32 })toml";
  for (const Training& training :
       {Training{"adam", 10000, 1e-2}, Training{"lbfgs", 1000, 1e-2}, Training{"lm", 60, 1e-3}}) {
    for (const std::string precision : {"f64", "f32"}) {
      SCOPED_TRACE(training.optimizer + ' ' + precision);
      const Solution solution = train(
          {text,
           {},
           {"train.0.optimizer=" + training.optimizer,
            "train.0.steps=" + std::to_string(training.steps), "run.precision=" + precision}});
      EXPECT_EQ(solution.summary().value_or(Summary{}).precision, precision);
      EXPECT_NEAR(value(solution, "supply", {0}) / 3, 1, training.tolerance);
      EXPECT_NEAR(value(solution, "rate", {0}) / 2, 1, training.tolerance);
    }
  }
}

}  // namespace
}  // namespace jetpinn::physics
