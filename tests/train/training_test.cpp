#include "solve/training/training.hpp"

#include <gtest/gtest.h>

#include <numeric>

#include "tests/train/training_fixture.hpp"

namespace jetpinn::solver {
namespace {

TEST_F(Training, NeverConvergesWhereZeroWould) {
  for (const TrainingResult& result :
       {run("u_t = u", {"conditions.0.equations='u = 0'"}),
        run("u_t = 9*u",
            {"conditions.0.equations='u = 1e-4'", "run={tolerance=1e-3, scaling='inputs'}"})}) {
    EXPECT_NE(result.ending, Ending::Converged);
    EXPECT_TRUE(has(result.explanation, "rules zero out")) << result.explanation;
  }
}

TEST_F(Training, NeverConvergesWhileAConditionIsMissing) {
  const TrainingResult result =
      run("u_tt = -u", {"run.tolerance=1e-2", "train={optimizer='lbfgs', steps=200}"});
  for (const double loss : result.fresh_losses) EXPECT_LE(loss, 1e-4);
  EXPECT_NE(result.ending, Ending::Converged);
  EXPECT_TRUE(has(result.explanation, "needs 2 conditions")) << result.explanation;
}

TEST_F(Training, AFitOfTheTrainingPointsAloneDoesNotConverge) {
  const TrainingResult result =
      run("u_t = cos(30*t)", {"sampling.interior=3", "sampling.every=0", "run.tolerance=1e-3",
                              "train={optimizer='lbfgs', steps=500}"});
  EXPECT_LT(result.history.back().loss, 1e-8);
  EXPECT_NE(result.ending, Ending::Converged);
}

TEST_F(Training, StartsWhereTheResidualIsDefined) {
  EXPECT_EQ(run("u_t = -sqrt(u)", {kUnscaled}).ending, Ending::Converged);
  EXPECT_TRUE(has(log, "start at 1")) << log;
}

TEST_F(Training, BacksOffFromAStepThatLeavesTheFiniteNumbers) {
  const TrainingResult result =
      run("u_t = -sqrt(u)", {"train={steps=500, learning_rate=5}", kUnscaled});
  EXPECT_TRUE(has(log, "half the learning rate")) << log;
  EXPECT_EQ(result.ending, Ending::StepsDone);
  EXPECT_LT(result.history.back().loss, result.history.front().loss);
}

TEST_F(Training, NamesThePointThatHasNoResidual) {
  for (const std::string every : {"sampling.every=0", "sampling.every=1"}) {
    const TrainingResult result = run("u_t = sqrt(t - 0.002)", {"train={steps=300}", every});
    EXPECT_EQ(result.ending, Ending::NonFinite);
    EXPECT_TRUE(has(result.explanation, "pde is not finite at t = 0.00")) << result.explanation;
    EXPECT_TRUE(std::isfinite(std::reduce(result.windows.front().parameters.begin(),
                                          result.windows.front().parameters.end())));
  }
}

TEST_F(Training, NamesThePointUnderTheDefaultStrategyToo) {
  const TrainingResult result = run("u_t = sqrt(t - 0.2)");
  EXPECT_EQ(result.ending, Ending::NonFinite);
  EXPECT_TRUE(has(result.explanation, "pde is not finite at t = 0.")) << result.explanation;
}

TEST_F(Training, AdaptivePointsFindANarrowSourceUnderEveryOptimizer) {
  for (const std::string stage :
       {"train={optimizer='lm', steps=60}", "train={optimizer='lbfgs', steps=2000}"}) {
    const auto loss_under = [&](const std::string& method) {
      return run("u_t = 50*exp(-(200*(t - 0.4))^2)",
                 {stage, "sampling={interior=48, method='" + method + "'}"})
          .fresh_losses[0];
    };
    EXPECT_LT(loss_under("adaptive"), loss_under("random")) << stage;
  }
}

TEST_F(Training, AveragingRemovesTheNoiseOfSmallBatches) {
  Names noisy = {"sampling={interior=4, method='random', every=1}",
                 "train={steps=6000, learning_rate=0.01}"};
  last_step = 7000;
  const double averaged = run("u_t = cos(3*t)", noisy).fresh_losses[0];
  noisy.emplace_back("train.0.average=false");
  EXPECT_LT(averaged, run("u_t = cos(3*t)", noisy).fresh_losses[0]);
}

TEST_F(Training, MultipliersKeepToTheirLimitAndRestUnderLbfgs) {
  Names annealed = {"weighting.method=annealing", kUnscaled,
                    "train=[{steps=3000, learning_rate=3e-3}, {optimizer='lbfgs', steps=20}]"};
  const TrainingResult forced = run("u_t = 100*cos(9*t)", annealed);
  const HistoryRow& after_adam = forced.history.at(30);
  EXPECT_GT(forced.history.at(1).losses[0], 4000);
  EXPECT_LE(forced.history.at(1).weights[1], 1);
  EXPECT_EQ(after_adam.step, 3000);
  EXPECT_GT(after_adam.weights[1], 100);
  EXPECT_LT(after_adam.weights[1], 5500 / 8);
  EXPECT_EQ(forced.history.back().weights, after_adam.weights);

  annealed.emplace_back("weighting.limit=3");
  EXPECT_NEAR(run("u_t = 100*cos(9*t)", annealed).history.back().weights[1], 3, 1e-9);
}

TEST_F(Training, HistogramsCountEveryWeightOfEveryLayer) {
  const TrainingResult result = run("u_t = -2*u", {"train={steps=250}"});
  EXPECT_EQ(result.histograms.front().step, 0);
  EXPECT_EQ(result.histograms.back().step, 250);
  for (const GradientHistogram& histogram : result.histograms) {
    EXPECT_EQ(std::reduce(histogram.counts.begin(), histogram.counts.end(), histogram.zeros),
              histogram.layer == "hidden1" ? 64 : 8);
  }
}

}  // namespace
}  // namespace jetpinn::solver
