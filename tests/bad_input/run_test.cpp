// Problems that can be read, but whose runs must not pass for good ones.

#include <cmath>

#include "tests/bad_input/fixture.hpp"

namespace jetpinn::test {
namespace {

const std::string kTrain = "train = { optimizer = 'lm', steps = 60 }";
const std::string kTolerance = "run = { tolerance = 1e-3 }";
const std::string kTime = "domain = { t = [0, 1] }";
const std::string kStart = "conditions = { on = 't = 0', equations = 'u = 1' }";

TEST_F(BadInput, SmallResidualsThatProveNothingNeverConverge) {
  const std::string spike = "exp(-((x - 0.5)/0.01)^2)";
  const std::vector<std::pair<Lines, std::string>> cases = {
      {{"conditions = { on = 'boundary', equations = 'u = x' }"},
       "needs a condition at a fixed time"},
      {{"conditions = { on = 'boundary or t = 0 and x < 0.7', equations = 'u = x' }"},
       "and it has 0 at x = 0."},
      {{"conditions = { on = 'boundary', equations = 'u = 0' }", "equations = 'u_xx = -pi^2*u'",
        "domain = { x = [0, 1] }"},
       "zero would meet the tolerance"},
      {{kTime, kStart, "equations = 'u_t = sin(40*t)'", "sampling = { interior = 3, every = 0 }"},
       "above the tolerance"},
      {{"domain = { x = [0, 1] }",
        "equations = 'u = 1 + x + 50*integral(" + spike + "*u, x, 0, 1)'", "conditions = []"},
       "the integrals in pde"},
  };
  for (auto [changes, cause] : cases) {
    changes.insert(changes.end(), {kTrain, kTolerance});
    write_problem(changes);
    EXPECT_HAS(run(3, kSolve + "-o new --overwrite").out, cause);
    EXPECT_HAS(scratch.read("new/summary.json"), "\"converged\": false");
  }
  const Problem enough_nodes = Problem::load(
      scratch / "p.toml", {"equations=u = 1 + x + 9*integral(" + spike + "*u, x, 0.45, 0.55)"});
  Options options;
  options.device = Device::Cpu;
  options.threads = 1;
  EXPECT_TRUE(solve(enough_nodes, options).summary()->converged());
}

TEST_F(BadInput, EvalNeverExtrapolates) {
  write_problem({kTime, kStart, "equations = 'u_t = where(t < 0.4, 0, log(-1 - u^2))'",
                 "time = { windows = 4 }"});
  run(1, kSolve + "-o new");
  scratch.write("points.csv", "t\n0.1\n0.9\n1.5\n-1\n");
  const Outcome outcome = run(0, "eval new points.csv -q 't + 0*u'");
  EXPECT_EQ(outcome.out, "t,t + 0*u\n0.1,0.1\n0.9,NaN\n1.5,NaN\n-1,NaN\n");
  EXPECT_HAS(outcome.err, "2 of 4 points are outside the region");
  EXPECT_HAS(outcome.err, "1 of 4 points are in a time window that was not solved");
}

TEST_F(BadInput, EpochSecondsWorkInSinglePrecision) {
  write_problem({"domain = { t = [1700000000, 1700000002] }", "equations = 'u_t = -u'",
                 "conditions = { on = 't = 1700000000', equations = 'u = 1' }", kTrain,
                 kTolerance});
  run(0, kSolve + "-o new --precision f32");
  const std::vector<double> time = {1700000001.5};
  EXPECT_NEAR(Solution::load(scratch / "new").eval({"u"}, time).at(0), std::exp(-1.5), 3e-3);
}

TEST_F(BadInput, AResidualThatIsNotFinite) {
  const std::vector<std::pair<Lines, std::string>> cases = {
      {{"equations = 'u_t = log(-1 - u^2)'"}, "the residual of pde is not finite at x = "},
      {{"conditions = { on = 'x = 0', equations = 'u_x/x = 1', name = 'axis' }"},
       "the residual of axis is not finite at x = 0, t = "},
  };
  for (const auto& [changes, cause] : cases) {
    write_problem(changes);
    const std::string message = run(1, kSolve + "-o new --overwrite").err;
    EXPECT_HAS(message, cause);
    EXPECT_HAS(message, "untrained");
    EXPECT_HAS(scratch.read("new/summary.json"), "non_finite");
    EXPECT_EQ(run(0, "eval new new/solution.csv").out.find("NaN"), std::string::npos);
  }
}

TEST_F(BadInput, AStepIntoNonFiniteValuesIsTakenBack) {
  write_problem({kTime, kStart, "equations = 'u_t = log(u)'",
                 "scales = { u = { size = 0.1, shift = 1 } }",
                 "train = { steps = 100, learning_rate = 30 }"});
  run(0, kSolve + "-o new");
  const std::vector<double> times = {0, 0.5, 1};
  for (const double u : Solution::load(scratch / "new").eval({"u"}, times)) EXPECT_GT(u, 0);
}

TEST_F(BadInput, MoreMemoryThanThereIs) {
  if (kTwoGigabytes.empty()) GTEST_SKIP() << "the address space cannot be limited";
  const std::string wide = "--set network.width=1000 --set network.depth=2 ";
  const std::string network = "lower network.width or network.depth";
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"--set sampling.interior=1e8", "lower sampling.interior"},
      {"--set sampling.boundary=1e8", "lower sampling.boundary"},
      {"--set conditions.points=1e8", "lower conditions.points"},
      {"--set 'network={width=4096,depth=128}'", network},
      {"--set 'network={width=4096,depth=40,kind=\"antisymmetric_rnn\"}' --set time.stages=2",
       network},
      {wide + "--set 'train=[]' --set 'sampling={}' --set network.depth=9", network},
      {wide + "--set train.optimizer=lbfgs --set train.history=500", "lower train.0.history"},
      {wide + "--set train.optimizer=lm --set sampling.interior=1000", "lower sampling.interior"},
  };
  write_problem({});
  for (const auto& [arguments, cause] : cases) {
    expect_failure(2, kSolve + "-o out --overwrite --max-seconds 1 " + arguments,
                   {"p.toml: not enough memory", cause}, kTwoGigabytes);
  }
  const std::string solve = "solve p.toml --device cpu -o out --overwrite ";
  expect_failure(2, solve + "--threads 500", {"lower the number of threads"}, kTwoGigabytes);
  expect_failure(2, solve + "--threads 1 " + cases.front().first, {"ulimit -d leaves"},
                 "ulimit -d 2097152;");
  // OpenBLAS would retry for ever to map its buffer.
  expect_failure(2, solve + "--threads 1", {"ulimit -v leaves"}, "ulimit -v 150000; ulimit -t 20;");
}

TEST_F(BadInput, OnlyAutoFallsBackToTheCpu) {
  const std::string no_gpu = "export CUDA_VISIBLE_DEVICES=;";
  write_problem({});
  for (const char* folder : {"-o out --overwrite", ""}) {
    expect_failure(1, std::string("solve p.toml --device cuda ") + folder,
                   {"cannot train on a GPU: ", "CUDA"}, no_gpu);
  }
  EXPECT_FALSE(scratch.has("runs"));
  const bool lacks_cuda = run(0, "info").out.find("this build has no CUDA") != std::string::npos;
  for (const std::string folder : {"runs/p-1", "runs/p-2"}) {
    const Outcome outcome = run(0, "solve p.toml --threads 1", no_gpu);
    EXPECT_HAS(outcome.err, "falling back");
    EXPECT_HAS(outcome.err, lacks_cuda ? "this build has no CUDA" : "choose the device");
    EXPECT_HAS(outcome.err, folder);
    EXPECT_TRUE(scratch.has(folder + "/model.safetensors"));
  }
}

}  // namespace
}  // namespace jetpinn::test
