#include "solve/device_choice.hpp"

#include <cuda_runtime.h>
#include <gtest/gtest.h>

#include "jetpinn/error.hpp"
#include "tests/emulator/machine/emulator.hpp"

namespace jetpinn::solver {
namespace {

constexpr const char* kLine = R"(fields = ["u"]
equations = ["u_xx = 1"]
conditions = [{ on = "boundary", equations = "u = 0" }]
domain = { x = [0, 1] })";

constexpr const char* kSquare = R"(fields = ["u"]
equations = ["u_xx + u_yy = 1"]
conditions = [{ on = "boundary", equations = "u = 0" }]
domain = { x = [0, 1], y = [0, 1] })";

problem::Problem problem_of(const char* text, const std::vector<std::string>& settings = {}) {
  return problem::Problem({text, "case.toml", settings});
}

problem::Problem adam(const std::string& steps, const std::string& points) {
  return problem_of(kSquare, {"network.width=50", "network.depth=4", "sampling.interior=" + points,
                              "train=[{optimizer=\"adam\", steps=" + steps + "}]"});
}

/// What is logged, after the device's name.
std::string choice(const problem::Problem& problem, Device device, const emulator::Gpu& gpu = {}) {
  emulator::install(gpu);
  std::string said;
  const bool on_gpu =
      chooses_gpu(problem, device, {.threads = 8}, [&](const std::string& line) { said += line; });
  return (on_gpu ? "GPU: " : "CPU: ") + said;
}

#define EXPECT_STARTS(text, start) EXPECT_EQ((text).substr(0, sizeof(start) - 1), start)

TEST(DeviceChoice, AutoLeavesTheDriverAloneForLittleWork) {
  for (const problem::Problem& small : {problem_of(kLine), adam("10", "4096")}) {
    EXPECT_STARTS(choice(small, Device::Auto), "CPU: too little work");
    EXPECT_EQ(emulator::counts().calls, 0);
    EXPECT_STARTS(choice(small, Device::Cuda), "GPU: training on emulator");
  }
  for (const problem::Problem& large :
       {problem_of(kSquare, {"run.tolerance=1e-6"}), adam("10000", "4096")}) {
    EXPECT_STARTS(choice(large, Device::Auto), "GPU: training on emulator");
    EXPECT_EQ(choice(large, Device::Cpu), "CPU: ");
  }
}

TEST(DeviceChoice, RanksOnANodeTakeItsGpusInTurn) {
  const auto gpu_of = [](mpi::Node node) {
    emulator::install({.devices = 3});
    EXPECT_EQ(cudaSetDevice(1), cudaSuccess);
    EXPECT_TRUE(
        chooses_gpu(problem_of(kLine), Device::Cuda, {false, 1, 8, node}, [](const auto&) {}));
    int current = -1;
    EXPECT_EQ(cudaGetDevice(&current), cudaSuccess);
    return current;
  };
  for (int rank = 0; rank < 4; ++rank) EXPECT_EQ(gpu_of({rank, 4}), rank % 3);
  EXPECT_EQ(gpu_of({0, 1}), 1) << "a rank alone on its node keeps its GPU";
}

TEST(DeviceChoice, OnlyAutoFallsBack) {
  const problem::Problem large = adam("10000", "4096");
  const emulator::Gpu missing{.has_driver = false};
  const emulator::Gpu failing{.failing_call = 8};
  for (const emulator::Gpu& gpu : {missing, failing}) {
    EXPECT_STARTS(choice(large, Device::Auto, gpu), "CPU: no GPU, so falling back");
    EXPECT_THROW(choice(large, Device::Cuda, gpu), RunError);
  }
}

TEST(DeviceChoice, ARunThatCannotFitNamesTheSettingBeforeItAllocates) {
  const std::pair<problem::Problem, const char*> cases[] = {
      {adam("100", "1e8"), "lower sampling.interior"},
      {problem_of(kSquare, {"network.width=100", "network.depth=3",
                            "train=[{optimizer=\"lm\", steps=100}]"}),
       "lower network.width"}};
  for (const auto& [problem, remedy] : cases) {
    EXPECT_STARTS(choice(problem, Device::Auto), "CPU: too little GPU memory");
    try {
      choice(problem, Device::Cuda);
      ADD_FAILURE() << remedy;
    } catch (const InputError& error) {
      EXPECT_NE(std::string(error.what()).find(remedy), std::string::npos) << error.what();
    }
    EXPECT_EQ(emulator::counts().allocations, 0);
    EXPECT_STARTS(choice(problem, Device::Cuda, {.free_bytes = std::size_t{80} << 30}), "GPU");
  }
}

}  // namespace
}  // namespace jetpinn::solver
