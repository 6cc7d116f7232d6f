// What the CUDA backend asks of the GPU, and how it fails.

#include <gtest/gtest.h>

#include <set>
#include <string>

#include "backend/cuda/cuda_backend.hpp"
#include "jetpinn/error.hpp"
#include "tests/backend/suite/cases.hpp"
#include "tests/emulator/machine/emulator.hpp"

namespace jetpinn::backend::suite {
namespace {

using emulator::counts;
using ir::Precision;
using network::Kind;

constexpr emulator::Gpu kSmallGpu{.multiprocessors = 2, .l2_bytes = 32 << 10};

Case tiny() {
  return make_case("tiny", {{{Kind::Mlp, 3, 1}}}, {{{0}, {{1}}, 5, 4}, {{0}, {}, 3, 4}});
}

std::unique_ptr<Backend> loaded(const Case& problem, Schedule schedule = Schedule::Automatic) {
  auto backend = make_cuda_backend(problem.model, Precision::F32, schedule);
  load(*backend, problem);
  return backend;
}

AdamSteps annealed_steps(std::int64_t first, int count) {
  return {kParameters, kMean, kMeanSquare, first, count, 1, {}, {.every = 10, .alpha = 0.1}};
}

TEST(CudaHost, AdamReusesOneGraphAndNeverWaitsForItsSteps) {
  emulator::install(kSmallGpu);
  const Case problem = tiny();
  const auto backend = loaded(problem);
  backend->adam(annealed_steps(0, 100));
  EXPECT_EQ(counts().graphs_built, 1);

  counts() = {};
  for (int term = 0; term < 2; ++term) backend->set_points(term, problem.points[term]);
  backend->adam(annealed_steps(100, 100));
  EXPECT_EQ(counts().graphs_built, 0);
  EXPECT_EQ(counts().graph_launches, 1);
  EXPECT_EQ(counts().graph_nodes_run, 2 * 100 + 2 * 10);
  EXPECT_EQ(counts().launches, 1);
  EXPECT_EQ(counts().uploads, 2);
  EXPECT_EQ(counts().downloads + counts().synchronizations + counts().allocations, 0);
  EXPECT_GT(emulator::queued_work(), 2 * counts().graph_nodes_run) << "the first call was awaited";
}

TEST(CudaHost, AtMostTwoAdamCallsAreQueued) {
  emulator::install(kSmallGpu);
  const auto backend = loaded(tiny());
  backend->losses(kParameters);
  backend->adam(annealed_steps(0, 1));
  const int one_call = emulator::queued_work();
  for (int call = 0; call < 5; ++call) backend->adam(annealed_steps(0, 1));
  EXPECT_EQ(emulator::queued_work(), 2 * one_call);
}

TEST(CudaHost, AStepOfThousandsOfLaunchesTakesNoGraph) {
  const Case problem = make_case("", {{{Kind::Mlp, 3, 1}}}, {{{0}, {}, 800}, {{0}, {}, 3}});
  const auto train = [&](int l2_bytes, int graphs) {
    emulator::install({.l2_bytes = l2_bytes});
    const auto backend = make_cuda_backend(problem.model, Precision::F64, Schedule::Layered);
    load(*backend, problem);
    backend->adam(annealed_steps(0, 2));
    EXPECT_EQ(counts().graphs_built, graphs);
    return backend->read(kParameters);
  };
  const Vector in_one_chunk = train(1 << 20, 1);
  const Vector in_many_chunks = train(128, 0);
  for (std::size_t i = 0; i < in_one_chunk.size(); ++i) {
    EXPECT_NEAR(in_many_chunks[i], in_one_chunk[i], 1e-12);
  }
}

TEST(CudaHost, AGrowingHistorySeldomAllocates) {
  emulator::install(kSmallGpu);
  const auto backend = loaded(tiny());
  counts() = {};
  for (std::vector<VectorId> history = {kParameters}; history.size() <= 64;
       history.push_back(kParameters)) {
    backend->dots(history, std::vector{kGradient});
    backend->combine(kMean, history, Vector(history.size(), 1));
  }
  EXPECT_LE(counts().allocations, 5 * 7) << "five buffers, each in seven sizes";
}

TEST(CudaHost, AnLbfgsCallWaitsAtMostOnce) {
  emulator::install(kSmallGpu);
  const auto backend = loaded(tiny());
  backend->reserve_vectors(400);
  const std::vector<VectorId> history(400, kParameters);
  const auto expect_traffic = [&](const auto& call, int launches, int uploads, int downloads) {
    call();
    counts() = {};
    call();
    EXPECT_EQ(counts().launches, launches);
    EXPECT_EQ(counts().uploads, uploads);
    EXPECT_EQ(counts().downloads, downloads);
    EXPECT_EQ(counts().synchronizations, downloads);
    EXPECT_EQ(counts().allocations, 0);
  };
  expect_traffic([&] { backend->gradient(kParameters, kGradient); }, 2, 0, 1);
  expect_traffic([&] { backend->dots(history, std::vector{kGradient}); }, 1, 1, 1);
  expect_traffic([&] { backend->combine(kMean, history, Vector(400, 1)); }, 1, 1, 0);
}

TEST(CudaHost, OnlyWideLayersTakeTheLayeredSchedule) {
  for (const int width : {128, 129}) {
    emulator::install(kSmallGpu);
    const auto backend = loaded(make_case("", {{{Kind::Mlp, width, 1}}}, {{{0}, {}, 1}}));
    backend->losses(kParameters);
    counts() = {};
    backend->losses(kParameters);
    EXPECT_EQ(counts().launches == 1, width == 128);
  }
}

TEST(CudaHost, OnlyAntisymmetricMatricesCostLaunches) {
  const auto kernels_in_a_step = [](const NetworkShape& shape, int unknowns) {
    emulator::install(kSmallGpu);
    const auto backend = loaded(make_case("", {shape}, {{{0}, {}, 3, 1, Staging::Mixed}},
                                          {.stages = 3, .unknowns = unknowns}));
    backend->adam(annealed_steps(1, 1));
    return counts().graph_nodes_run;
  };
  EXPECT_EQ(kernels_in_a_step({.architecture = {Kind::Mlp, 3, 1}, .periodic = 1}, 2), 2);
  EXPECT_EQ(kernels_in_a_step({recurrent(Kind::Rnn, 3)}, 0), 2);
  EXPECT_EQ(kernels_in_a_step({recurrent(Kind::AntisymmetricRnn, 3)}, 0), 4);
}

TEST(CudaHost, EqualEvaluationsShareTheirDescription) {
  const auto allocations = [](int evaluations) {
    emulator::install(kSmallGpu);
    loaded(make_case("", {{{Kind::Mlp, 3, 1}}}, {{std::vector<int>(evaluations), {}, 1}}));
    return counts().allocations;
  };
  EXPECT_LE(allocations(100), allocations(1) + 3) << "the staging buffer may grow for each program";
}

/// What one iteration of Levenberg-Marquardt asks for.
void iterate(Backend& backend, Jacobian& jacobian, const Case& problem, Gram gram) {
  const std::size_t parameters = problem.parameters.size();
  const std::size_t rows = jacobian.evaluate(kParameters).size();
  jacobian.form_gram(Vector(rows, 1), gram);
  EXPECT_FALSE(jacobian.factor(-1e9));
  EXPECT_TRUE(jacobian.factor(1));
  jacobian.solve(Vector(gram == Gram::OfRows ? rows : parameters, 1));
  jacobian.times(jacobian.transposed_times(Vector(rows, 1)));
  backend.residuals(kParameters, 0);
}

TEST(CudaHost, NoMatrixLeavesTheDevice) {
  const Case problem = make_case("", {{{Kind::Mlp, 9, 2}}}, {{{0}, {}, 60}});
  const std::size_t longest = problem.parameters.size();
  ASSERT_GE(longest, 60 * problem.model.terms[0].results);
  for (const Gram gram : {Gram::OfColumns, Gram::OfRows}) {
    emulator::install(kSmallGpu);
    const auto backend = loaded(problem);
    const auto jacobian = backend->make_jacobian();
    iterate(*backend, *jacobian, problem, gram);
    counts() = {};
    iterate(*backend, *jacobian, problem, gram);
    EXPECT_LE(counts().copied_bytes, 10 * longest * sizeof(double)) << "nine vectors and the plans";
    EXPECT_EQ(counts().synchronizations, 7) << "one for each result";
    EXPECT_EQ(counts().allocations, 0);
  }
}

TEST(CudaHost, GrowingRowsSeldomAllocate) {
  emulator::install(kSmallGpu);
  const Case problem = tiny();
  const auto backend = loaded(problem);
  const auto jacobian = backend->make_jacobian();
  const auto iterate_on = [&](std::size_t count) {
    backend->set_points(0, random_points(problem.model.terms[0], count));
    iterate(*backend, *jacobian, problem, Gram::OfRows);
  };
  iterate_on(32);
  counts() = {};
  for (std::size_t count = 33; count < 64; ++count) iterate_on(count);
  EXPECT_LE(counts().allocations, 14) << "ten buffers double once, and the two square ones thrice";
}

TEST(CudaHost, MemoryGrowsOnlyByThePoints) {
  for (const Schedule schedule : {Schedule::Fused, Schedule::Layered}) {
    const auto beyond_points = [&](std::size_t count) {
      emulator::install(kSmallGpu);
      const Case problem = make_case("", {{{Kind::Mlp, 20, 8}}}, {{{0}, {{1}, true}, count}});
      loaded(problem, schedule)->adam(annealed_steps(0, 0));
      return counts().allocated_bytes - problem.points[0].values.size() * sizeof(float);
    };
    EXPECT_EQ(beyond_points(100'000), beyond_points(10'000));
  }
}

TEST(CudaHost, EveryFailedAllocationNamesASettingAndLeaksNothing) {
  const Case problem =
      make_case("", {{recurrent(Kind::AntisymmetricRnn, 2), 1}}, {{{0}, {}, 1, 1, Staging::Mixed}});
  for (const Schedule schedule : {Schedule::Fused, Schedule::Layered}) {
    const auto train = [&] {
      const auto backend = loaded(problem, schedule);
      backend->adam(annealed_steps(0, 1));
      iterate(*backend, *backend->make_jacobian(), problem, Gram::OfColumns);
    };
    emulator::install(kSmallGpu);
    train();
    const int allocations = counts().allocations;
    std::set<std::string> remedies;
    for (emulator::Gpu gpu = kSmallGpu; ++gpu.failing_allocation < allocations;) {
      emulator::install(gpu);
      try {
        train();
        ADD_FAILURE() << "allocation " << gpu.failing_allocation << " failed unnoticed";
      } catch (const RunError& error) {
        const std::string message = error.what();
        remedies.insert(message.substr(message.find("; lower ")));
      }
      EXPECT_EQ(emulator::live_resources(), 0);
    }
    EXPECT_EQ(remedies.size(), 4) << "the network, the points, the history and the Jacobian";
  }
}

TEST(CudaHost, SaysWhyThereIsNoGpu) {
  const std::pair<emulator::Gpu, const char*> cases[] = {
      {{.has_driver = false}, "no NVIDIA driver"}, {{.architecture = 7}, "compute capability 7.0"}};
  for (const auto& [gpu, reason] : cases) {
    emulator::install(gpu);
    EXPECT_TRUE(find_cuda_devices().descriptions.empty());
    EXPECT_NE(find_cuda_devices().why_none.find(reason), std::string::npos);
    EXPECT_THROW(loaded(tiny()), RunError);
  }
}

}  // namespace
}  // namespace jetpinn::backend::suite
