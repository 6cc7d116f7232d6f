// Discrete time and windows.

#include "tests/physics/support.hpp"

namespace jetpinn::physics {
namespace {

// Sound in a ring, with a source that depends on time. Neither equation is solved for its rate.
TEST(Time, ADiscreteSystemBetweenItsStages) {
  const Solution solution = train({R"toml(
    fields = ["p", "v"]
    equations = ["2*p_t + 2*v_x = 4*t", "p_x + v_t = 0"]
    conditions = [{ on = "t = 1", equations = ["p = sin(x - 1) + 1", "v = sin(x - 1)"] }]
    periodic = "x"
    domain = { x = [0, "2*pi"], t = [1, 2.5] }
    time = { stages = 6 }
    reference = { p = "sin(x - t) + t^2", v = "sin(x - t)" })toml"});
  EXPECT_LT(error(solution), 1e-3);
  for (const double t : {1.0, 1.37, 1.75, 2.5}) {
    EXPECT_NEAR(value(solution, "p", {2, t}), std::sin(2 - t) + t * t, 1e-3) << t;
    EXPECT_NEAR(value(solution, "v_t", {2, t}), -std::cos(2 - t), 1e-2) << t;
  }
}

// The boundary values change from stage to stage.
TEST(Time, DiscreteWithTwoSpaceAxes) {
  const Solution solution = train({R"toml(
    fields = "u"
    equations = "u_t = 0.5*laplace(u)"
    conditions = [{ on = "t = 0", equations = "u = exact" }, { on = "boundary", equations = "u = exact" }]
    domain = { x = [0, 2], t = [0, 0.5], y = [0, 1] }
    time = { stages = 4 }
    define = { exact = "exp(-2.5*t)*sin(x)*cos(2*y)" }
    reference = { u = "exact" })toml"});
  EXPECT_LT(error(solution), 1e-3);
  for (const double t : {0.1, 0.25, 0.43}) {
    EXPECT_NEAR(value(solution, "u", {1.2, t, 0.3}),
                std::exp(-2.5 * t) * std::sin(1.2) * std::cos(0.6), 1e-3);
  }
}

constexpr const char* kDriftAndDecay = R"toml(
  fields = "u"
  equations = "u_t + u_x = 0.2*u_xx"
  conditions = [{ on = "t = 0", equations = "u = exact" }, { on = "boundary", equations = "u = exact" }]
  domain = { x = [0, 3], t = [0, 3] }
  time = { windows = 3 }
  define = { exact = "exp(-0.2*t)*sin(x - t)" }
  reference = { u = "exact" })toml";

void expect_drift_and_decay(const Solution& solution) {
  EXPECT_LT(error(solution), 1e-3);
  for (const double t : {0.0, 0.999, 1.0, 1.001, 2.0, 2.6, 3.0}) {
    EXPECT_NEAR(value(solution, "u", {1.7, t}), std::exp(-0.2 * t) * std::sin(1.7 - t), 1e-3) << t;
  }
}

TEST(Time, ContinuousWindows) { expect_drift_and_decay(train({kDriftAndDecay})); }

TEST(Time, DiscreteWindows) {
  expect_drift_and_decay(train({kDriftAndDecay, {}, {"time.stages=4"}}));
}

TEST(Time, DiscreteWindowsOfARecurrentNetwork) {
  expect_drift_and_decay(
      train({kDriftAndDecay, {}, {"time.stages=4", "network.kind=antisymmetric_rnn"}}));
}

TEST(Time, NormalsOfADiskInDiscreteWindows) {
  const Solution solution = train({R"toml(
    fields = "u"
    equations = "u_t = laplace(u)"
    region = "disk(0, 0, 1)"
    conditions = [
      { on = "t = 0", equations = "u = exact" },
      { on = "boundary", equations = "dn(u) + u = exact*(1 + 0.6*x + 0.8*y)" },
    ]
    domain = { x = [-1, 1], y = [-1, 1], t = [0, 0.5] }
    time = { stages = 4, windows = 2 }
    define = { exact = "exp(t + 0.6*x + 0.8*y)" }
    reference = { u = "exact" })toml"});
  EXPECT_LT(error(solution), 1e-4);
}

TEST(Time, WindowsHandOnTheVelocityToo) {
  const Solution solution = train({R"toml(
    fields = "y"
    equations = "y_tt + 4*y = 3*sin(t)"
    conditions = [{ on = "t = 0", equations = ["y = 1", "y_t = 1"] }]
    domain = { t = [0, 10] }
    time = { windows = 4 }
    reference = { y = "cos(2*t) + sin(t)" })toml"});
  EXPECT_LT(error(solution), 1e-3);
  EXPECT_NEAR(value(solution, "y_t", {10}), std::cos(10) - 2 * std::sin(20), 1e-3);
}

}  // namespace
}  // namespace jetpinn::physics
