// What only the CPU backend has: its threads, its reading of quotas, and its own activations.

#include <gtest/gtest.h>
#include <sys/wait.h>

#include <atomic>
#include <cmath>
#include <map>
#include <mutex>
#include <set>

#include "backend/cpu/blas.hpp"
#include "backend/cpu/cpu_backend.hpp"
#include "backend/cpu/cpu_quota.hpp"
#include "backend/cpu/worker_pool.hpp"
#include "problem/problem.hpp"
#include "tests/io/scratch.hpp"

namespace jetpinn::backend {
namespace {

TEST(WorkerPool, RunsEachCallOnceOnNoMoreThreadsThanCores) {
  WorkerPool pool(9);
  std::mutex mutex;
  std::set<std::thread::id> threads;
  for (int round = 0; round < 2000; ++round) {
    std::vector<int> calls(1 + round % 9);
    pool.run(static_cast<int>(calls.size()), [&](int worker) {
      ++calls[worker];
      const std::lock_guard lock(mutex);
      threads.insert(std::this_thread::get_id());
    });
    ASSERT_EQ(calls, std::vector<int>(calls.size(), 1));
    if (round % 200 == 0) std::this_thread::sleep_for(std::chrono::milliseconds(1));  // they sleep
  }
  EXPECT_LE(std::ssize(threads), available_cores());
}

TEST(WorkerPool, ServesAForkedChildAndEndsThere) {
#ifdef __SANITIZE_THREAD__
  GTEST_SKIP() << "ThreadSanitizer starts no threads after a fork";
#endif
  auto pool = std::make_unique<WorkerPool>(2);
  std::atomic<int> calls = 0;
  const auto count = [&](int /*worker*/) { ++calls; };
  pool->run(2, count);
  const pid_t child = fork();
  ASSERT_GE(child, 0);
  if (child == 0) {
    alarm(20);                         // turns a hang into a failure
    const std::thread endless(pause);  // it gets the lost helper's stack, and so its handle
    pool->run(2, count);
    pool.reset();
    _exit(calls == 4 ? 0 : 1);
  }
  int status = -1;
  ASSERT_EQ(waitpid(child, &status, 0), child);
  EXPECT_EQ(status, 0);
}

TEST(BlasTurn, MakesAProductWaitWhileOpenBlasHasItsMostCallers) {
  const SerialBlas serial;
  auto turns = std::make_unique<BlasTurn[]>(BlasTurn::most());
  std::atomic<double> product = 0;
  std::thread caller([&product] {
    const double a = 2;
    const double b = 3;
    double c = 0;
    blas_gemm<double>()(false, false, 1, 1, 1, &a, 1, &b, 1, false, &c, 1);
    product = c;
  });
  std::this_thread::sleep_for(std::chrono::milliseconds(20));
  EXPECT_EQ(product, 0);
  turns.reset();
  caller.join();
  EXPECT_EQ(product, 6);
}

TEST(CpuQuota, IsTheLeastOfTheGroupsAboveTheProcess) {
  using Files = std::map<std::string, std::string>;
  const std::vector<std::tuple<std::string, Files, double>> machines = {
      {"0::/\n", {}, HUGE_VAL},
      {"0::/\n", {{"cpu.max", "max 100000\n"}}, HUGE_VAL},
      {"0::/\n", {{"cpu.max", "150000 100000\n"}}, 1.5},
      {"0::/a/b\n", {{"a/cpu.max", "50000 100000\n"}, {"a/b/cpu.max", "300000 100000\n"}}, 0.5},
      {"0::/a\n", {{"other/cpu.max", "50000 100000\n"}}, HUGE_VAL},
      {"3:cpuset:/x\n2:cpu,cpuacct:/unseen/here\n0::/\n",
       {{"cpu/cpu.cfs_quota_us", "200000\n"}, {"cpu/cpu.cfs_period_us", "100000\n"}},
       2},
      {"1:cpu:/\n",
       {{"cpu/cpu.cfs_quota_us", "-1\n"}, {"cpu/cpu.cfs_period_us", "100000\n"}},
       HUGE_VAL}};
  for (const auto& [groups, files, cores] : machines) {
    const test::Scratch root;
    root.write("proc/self/cgroup", groups);
    for (const auto& [name, text] : files) root.write("sys/fs/cgroup/" + name, text);
    EXPECT_EQ(cpu_quota(root / ""), cores) << groups;
  }
}

/// The value and slope of a one-neuron network u = sin x at each of `xs`.
std::vector<double> sine_network(InstructionSet set, ir::Precision precision,
                                 const std::vector<double>& xs) {
  const problem::Problem problem({R"(
    fields = ["u", "v"]
    equations = ["u = 0", "v_x = 0"]
    conditions = [{ on = "x = 1", equations = "v = 0" }]
    domain = { x = [-1, 1] }
    network = { kind = "mlp", depth = 1, width = 1, activation = "sin" }
    run = { scaling = "inputs" })",
                                  "sine.toml",
                                  {}});
  const ir::Model& model = problem.model();
  std::vector<double> parameters(model.parameter_count);
  for (const ir::Tensor& tensor : ir::weight_tensors(model)) {
    std::fill_n(parameters.begin() + tensor.first, tensor.size(), 1.0);
  }
  const auto backend = make_cpu_backend(model, precision, {1, Schedule::Fused, set});
  backend->reserve_vectors(1);
  backend->write(0, parameters);
  backend->set_points(0, {xs.size(), 1, xs});
  return backend->residuals(0, 0);
}

TEST(CpuActivations, SineAndCosineAreRightToRoundingFarFromZero) {
  std::vector<double> xs;
  for (int k = 0; k < 2000; ++k) xs.push_back(static_cast<float>(std::pow(-1.01, k) * 2e-4));
  xs.push_back(NAN);
  for (const InstructionSet set : supported_instruction_sets()) {
    for (const ir::Precision precision : {ir::Precision::F32, ir::Precision::F64}) {
      const double tolerance = precision == ir::Precision::F32 ? 1.2e-7 : 2.3e-16;
      const std::vector<double> results = sine_network(set, precision, xs);
      for (std::size_t k = 0; k + 1 < xs.size(); ++k) {
        ASSERT_NEAR(results[k], std::sin(xs[k]), tolerance) << name(set) << " at " << xs[k];
        ASSERT_NEAR(results[xs.size() + k], std::cos(xs[k]), tolerance)
            << name(set) << " at " << xs[k];
      }
      EXPECT_TRUE(std::isnan(results[xs.size() - 1]) && std::isnan(results.back()));
    }
  }
}

}  // namespace
}  // namespace jetpinn::backend
