// Three ranks run these tests together. So no test may leave early on one of them.

#include <gmock/gmock.h>
#include <mpi.h>

#include <algorithm>
#include <cmath>

#include "io/safetensors.hpp"
#include "jetpinn/jetpinn.h"
#include "tests/solve/fixture.hpp"

namespace jetpinn::test {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

Ranks world() { return Ranks::of_communicator(MPI_Comm_c2f(MPI_COMM_WORLD)); }

/// Rank 0 alone, and ranks 1 and 2 together.
Ranks one_and_two() {
  MPI_Comm group = MPI_COMM_NULL;
  MPI_Comm_split(MPI_COMM_WORLD, world().is_first() ? 0 : 1, 0, &group);
  Ranks ranks = Ranks::of_communicator(MPI_Comm_c2f(group));
  MPI_Comm_free(&group);
  return ranks;
}

Options on(Ranks ranks) {
  Options options = on_cpu();
  options.ranks = std::move(ranks);
  return options;
}

Numbers weights_of(const Solution& solution) {
  Numbers all;
  for (const auto& [name, tensor] : io::decode_safetensors(solution.model_bytes(), "").tensors) {
    all.insert(all.end(), tensor.values.begin(), tensor.values.end());
  }
  return all;
}

Summary summary_of(const Solution& solution) { return solution.summary().value_or(Summary()); }

class SharedRun : public Api {
 protected:
  /// Every rank compares the run of three with that of its own group, of one or of two.
  static void expect_same_steps(const Problem& problem, double tolerance) {
    const Solution of_three = solve(problem, on(world()));
    const Solution of_fewer = solve(problem, on(one_and_two()));
    EXPECT_EQ(summary_of(of_three).ranks, 3);
    EXPECT_EQ(summary_of(of_fewer).ranks, world().is_first() ? 1 : 2);
    EXPECT_GE(summary_of(of_three).steps, 10);
    EXPECT_EQ(summary_of(of_three).steps, summary_of(of_fewer).steps);
    // Half each, so that one and two ranks agree as well.
    const auto is_near = testing::DoubleNear(tolerance / 2);
    EXPECT_THAT(weights_of(of_three), testing::Pointwise(is_near, weights_of(of_fewer)));
    const double loss = of_fewer.history().back().loss;
    EXPECT_NEAR(of_three.history().back().loss / loss, 1, tolerance / 2);
    EXPECT_NE(loss, of_fewer.history().front().loss);
  }

  /// Its conditions have one point and two.
  Problem oscillator(const Names& overrides) const {
    return Problem::load(scratch.write("oscillator.toml", R"(fields = 'u'
      equations = 'u_tt + 9*u = 0'
      conditions = [{ on = 't = 0', equations = 'u_t = 1' },
                    { on = 'interior and t > 0.9', equations = 'u = sin(3*t)/3', points = 2 }]
      domain.t = [0, 1]
      network = { width = 5, depth = 2 }
      sampling.interior = 50
      train = [{ steps = 10 }])"),
                         overrides);
  }
};

TEST_F(SharedRun, TenStepsAreTheSameOnOneTwoAndThreeRanks) {
  const std::pair<const char*, double> optimizers[] = {
      {"adam", 1e-10}, {"lbfgs", 1e-10}, {"lm", 1e-6}};
  for (const auto& [optimizer, tolerance] : optimizers) {
    const std::string train = std::string("train=[{optimizer='") + optimizer + "', steps=10}]";
    for (const char* setting : {"sampling.every=3", "sampling.method=adaptive",
                                "sampling.interior=2", "time.windows=2", "time.stages=3"}) {
      SCOPED_TRACE(train + " " + setting);
      expect_same_steps(heat("", {train, setting}), tolerance);
    }
    SCOPED_TRACE(train);
    expect_same_steps(oscillator({train}), tolerance);
    expect_same_steps(oscillator({train, "sampling.interior=1"}), tolerance);
    expect_same_steps(Problem::load(write_decay_problem(scratch), {train}), tolerance);
  }
}

TEST_F(SharedRun, AnnealingIsTheSameToo) {
  for (const char* statistic : {"'mean'", "0.9"}) {
    const Problem problem = oscillator({"weighting={method='annealing', every=3, limit=1e6}",
                                        std::string("weighting.statistic=") + statistic});
    expect_same_steps(problem, 1e-10);
    EXPECT_NE(summary_of(solve(problem, on(world()))).terms.back().weight, 1);
  }
}

TEST_F(SharedRun, TheDefaultStrategyConvergesAndEveryRankGetsTheResult) {
  const Problem problem = Problem::load(scratch.write("decay.toml", R"toml(fields = 'u'
    equations = 'u_t = -2*u'
    conditions = { on = 't = 0', equations = 'u = 1' }
    domain.t = [0, 1]
    reference.u = 'exp(-2*t)')toml"));
  Options options = on(world());
  int calls = 0;
  options.log = [&](const std::string& /*line*/) { ++calls; };
  options.progress = [&](const Progress& /*progress*/) { return ++calls > 0; };
  const Solution solution = solve(problem, options);
  EXPECT_TRUE(summary_of(solution).converged());
  EXPECT_LT(solution.errors().at(0).rms, 1e-6);
  EXPECT_EQ(calls > 0, world().is_first());

  solution.save(scratch / "out");
  std::string own;
  for (const char* file :
       {"summary.json", "history.csv", "gradient_histograms.csv", "solution.csv"}) {
    own += scratch.read(std::string("out/") + file);
  }
  std::size_t first = std::hash<std::string>()(own);
  MPI_Bcast(&first, sizeof first, MPI_BYTE, 0, MPI_COMM_WORLD);
  EXPECT_EQ(std::hash<std::string>()(own), first);
}

TEST_F(SharedRun, WhatOneRankThrowsAllThrow) {
  const int rank = world().rank();
  for (const char* setting : {"run.seed=1", "run.tolerance=1e-6", "train.0.steps=21"}) {
    const Problem other = heat("", rank == 2 ? Names{setting} : Names());
    EXPECT_THAT([&] { solve(other, on(world())); },
                ThrowsMessage<InputError>(HasSubstr("is not that of rank 0")));
  }

  Options options = on(world());
  options.threads = rank == 1 ? -1 : 1;
  EXPECT_THAT([&] { solve(heat(), options); },
              ThrowsMessage<InputError>(HasSubstr(rank == 1 ? "threads" : "rank 1: threads")));

  options.threads = 1;
  options.progress = [](const Progress& /*progress*/) -> bool { throw std::out_of_range("mine"); };
  if (rank == 0) {
    EXPECT_THROW(solve(heat(), options), std::out_of_range);
  } else {
    EXPECT_THAT([&] { solve(heat(), options); }, ThrowsMessage<RunError>("rank 0: mine"));
  }
  EXPECT_TRUE(summary_of(solve(heat(), on(world()))).is_done());
}

TEST_F(SharedRun, TheCallersOwnMessagesAreLeftAlone) {
  const int rank = world().rank();
  double received = 0;
  MPI_Request pending = MPI_REQUEST_NULL;
  MPI_Irecv(&received, 1, MPI_DOUBLE, MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &pending);
  solve(heat(), on(world()));
  const double sent = 42;
  MPI_Send(&sent, 1, MPI_DOUBLE, (rank + 1) % 3, 0, MPI_COMM_WORLD);
  MPI_Wait(&pending, MPI_STATUS_IGNORE);
  EXPECT_EQ(received, sent);
}

TEST_F(SharedRun, AHandleThatIsNoCommunicatorIsRefused) {
  for (const int handle : {MPI_Comm_c2f(MPI_COMM_NULL), -7, 1 << 20}) {
    EXPECT_THROW(Ranks::of_communicator(handle), InputError) << handle;
  }
}

TEST_F(SharedRun, InCOnlyTheFirstRankWrites) {
  jetpinn_problem* problem = nullptr;
  EXPECT_EQ(jetpinn_problem_load(scratch.write("heat.toml", kHeatProblem).c_str(), &problem),
            JETPINN_OK);
  const int communicator = MPI_Comm_c2f(MPI_COMM_WORLD);
  const std::string folder = scratch / "out";
  jetpinn_options options;
  jetpinn_options_init(&options, sizeof options);
  options.communicator = &communicator;
  options.folder = folder.c_str();
  jetpinn_solution* solution = nullptr;
  EXPECT_EQ(jetpinn_solve(problem, &options, &solution), JETPINN_OK);
  EXPECT_EQ(jetpinn_solution_field_count(solution), 1);
  EXPECT_EQ(scratch.has("out/model.safetensors"), world().is_first());
  jetpinn_solution_free(solution);

  EXPECT_EQ(jetpinn_solve(problem, &options, &solution), JETPINN_INPUT_ERROR);
  EXPECT_THAT(jetpinn_last_error(), HasSubstr("already holds a result"));
  options.folder = nullptr;
  EXPECT_EQ(jetpinn_solve(world().rank() == 1 ? nullptr : problem, &options, &solution),
            JETPINN_INPUT_ERROR);
  jetpinn_problem_free(problem);
}

}  // namespace
}  // namespace jetpinn::test

int main(int argc, char** argv) {
  testing::InitGoogleMock(&argc, argv);
  int granted = 0;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &granted);
  const int status = RUN_ALL_TESTS();
  MPI_Finalize();
  return status;
}
