#include "train/line_search.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <random>

namespace jetpinn::train {
namespace {

void expect_strong_wolfe(const std::optional<LinePoint>& found, const LinePoint& start) {
  ASSERT_TRUE(found);
  EXPECT_LE(found->value, start.value + 1e-4 * found->step * start.slope);
  EXPECT_LE(std::abs(found->slope), 0.9 * std::abs(start.slope));
}

TEST(LineSearch, MeetsTheStrongWolfeConditionsOnRandomWavyLines) {
  std::mt19937 engine(1);
  std::uniform_real_distribution<double> decade(-5, 5);
  for (int trial = 0; trial < 500; ++trial) {
    const double scale = std::pow(10, decade(engine));
    const double ripple = 15 + 2 * decade(engine);
    double last = 0;
    const auto line = [&](double step) {
      last = step;
      const double x = step / scale;
      return LinePoint{step, std::pow(x - 1, 4) + 0.1 * std::sin(ripple * x),
                       (4 * std::pow(x - 1, 3) + 0.1 * ripple * std::cos(ripple * x)) / scale};
    };
    const LinePoint start = line(0);
    const auto found = search_line(line, start, 1, 0);
    expect_strong_wolfe(found, start);
    EXPECT_EQ(found.value_or(start).step, last);
  }
}

TEST(LineSearch, BacksAwayFromNonFiniteValuesAndSlopes) {
  for (const LinePoint beyond : {LinePoint{0, NAN, NAN}, LinePoint{0, INFINITY, -1},
                                 LinePoint{0, -1, NAN}, LinePoint{0, -INFINITY, 0}}) {
    const auto line = [&](double step) {
      if (step > 2e-6) return LinePoint{step, beyond.value, beyond.slope};
      return LinePoint{step, std::pow(1e6 * step - 1, 2), 2e6 * (1e6 * step - 1)};
    };
    expect_strong_wolfe(search_line(line, line(0), 1, 0), line(0));
  }
}

TEST(LineSearch, FollowsTheSlopeWhenRoundingHidesTheDecrease) {
  const auto line = [](double step) {
    return LinePoint{step, step == 0 ? 1 : 1 + 1e-7, 1e-9 * (step - 40)};
  };
  EXPECT_FALSE(search_line(line, line(0), 1, 0));
  const LinePoint found = search_line(line, line(0), 1, 1e-6).value_or(line(0));
  EXPECT_LE(std::abs(found.slope), 0.9 * 40e-9);
}

TEST(LineSearch, SettlesForADecreaseAtTheEdgeOfTheFiniteValues) {
  const auto line = [](double step) { return LinePoint{step, step < 0.3 ? -step : NAN, -1}; };
  EXPECT_LT(search_line(line, line(0), 1, 0).value_or(line(0)).value, -0.25);
}

}  // namespace
}  // namespace jetpinn::train
