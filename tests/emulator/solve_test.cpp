// Whole solves on the emulated GPU, whose state must come to the host and go back.

#include <gtest/gtest.h>

#include "jetpinn/jetpinn.hpp"
#include "tests/backend/suite/comparison.hpp"
#include "tests/emulator/machine/emulator.hpp"
#include "tests/io/scratch.hpp"

namespace jetpinn {
namespace {

using backend::suite::expect_close;

class EmulatedSolve : public testing::Test {
 protected:
  void SetUp() override { emulator::install({}); }

  static Options on(Device device) {
    Options options;
    options.device = device;
    options.threads = 1;
    return options;
  }

  static std::vector<double> values(const Solution& solution) {
    return solution.eval(solution.fields(), std::vector{0.1, 0.45, 0.9});
  }

  test::Scratch scratch;
  Problem problem = Problem::load(scratch.write("ode.toml", R"(fields = 'u'
    equations = 'u_t = cos(9*t)*u'
    conditions = { on = 't = 0', equations = 'u = 1' }
    domain.t = [0, 1]
    network = { width = 3, depth = 1 }
    sampling.interior = 8
    train = [{ steps = 6 }, { optimizer = 'lbfgs', steps = 3 }, { optimizer = 'lm', steps = 2 }])"));
};

TEST_F(EmulatedSolve, InterruptionsLeaveNoTrace) {
  const auto resume = [&](std::int64_t last_step) {
    Options options = on(Device::Cuda);
    options.folder = ResultFolder::resume(scratch / "out", problem);
    options.progress = [=](const Progress& progress) { return progress.step < last_step; };
    return solve(problem, options);
  };
  for (const int step : {1, 7, 10}) {
    const Summary summary = resume(step).summary().value_or(Summary());
    EXPECT_EQ(summary.ending, Ending::Interrupted) << step;
    EXPECT_EQ(summary.device, "cuda");
  }
  expect_close(values(resume(100)), values(solve(problem, on(Device::Cuda))), 0);
}

TEST_F(EmulatedSolve, AWarmStartGoesAsOnTheCpu) {
  const auto first = std::make_shared<const Solution>(solve(problem, on(Device::Cpu)));
  const auto continued = [&](Device device) {
    Options options = on(device);
    options.start_from = first;
    return values(solve(problem, options));
  };
  const std::vector<double> expected = continued(Device::Cpu);
  EXPECT_NE(expected, values(*first));
  expect_close(continued(Device::Cuda), expected, 1e-6);
}

}  // namespace
}  // namespace jetpinn
