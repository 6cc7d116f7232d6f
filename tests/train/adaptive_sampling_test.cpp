#include "train/adaptive_sampling.hpp"

#include <gtest/gtest.h>

#include <cmath>

#include "geometry/unit_points.hpp"

namespace jetpinn::train {
namespace {

TEST(AdaptiveSampling, CrowdsAtAPeakAndStillEstimatesMeans) {
  constexpr std::size_t kPool = 8000;
  for (const int axes : {1, 2, 3, 20}) {
    geometry::Random random(axes, 0, 0);
    ir::Points pool{kPool, 1, std::vector<double>(kPool * axes)};
    for (double& x : pool.values) x = 2 * random.uniform() - 1;
    std::vector<double> squares;
    double mean = 0;
    for (std::size_t i = 0; i < kPool; ++i) {
      squares.push_back(std::exp(-400 * pool.values[i] * pool.values[i]));
      mean += squares.back() / kPool;
    }

    const Selection selection = select_points(pool, axes, squares, kPool / kPoolFactor, axes);
    ASSERT_EQ(selection.points.values.size(), kPool / kPoolFactor * axes);
    double measure = 0;
    double estimate = 0;
    std::size_t at_peak = 0;
    for (std::size_t k = 0; k < selection.points.count; ++k) {
      ASSERT_EQ(selection.points.values[k], pool.values[selection.indices[k]]);
      measure += selection.weights[k];
      estimate += selection.weights[k] * squares[selection.indices[k]];
      at_peak += std::fabs(selection.points.values[k]) < 0.1 ? 1 : 0;
    }
    EXPECT_GT(at_peak, selection.points.count / 2) << axes;  // a tenth of the pool is there
    EXPECT_NEAR(measure, 1, 0.05) << axes;
    EXPECT_NEAR(estimate / mean, 1, 0.05) << axes;
  }
}

}  // namespace
}  // namespace jetpinn::train
