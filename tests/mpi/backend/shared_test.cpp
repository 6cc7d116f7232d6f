// The backend suite on three unlike ranks: one has an emulated GPU, and one the plainest CPU code.
// Only rank 0 runs the tests.

#include <gmock/gmock.h>

#include <new>

#include "backend/cpu/cpu_backend.hpp"
#include "backend/cuda/cuda_backend.hpp"
#include "backend/shared/shared_backend.hpp"
#include "jetpinn/error.hpp"
#include "tests/backend/suite/comparison.hpp"
#include "tests/emulator/machine/emulator.hpp"

namespace jetpinn::backend::suite {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

const MakeBackend* make_shared_backend = nullptr;

Candidate shared(const char* name, ir::Precision precision) {
  return {.name = name,
          .make = [=](const ir::Model& model) { return (*make_shared_backend)(model, precision); },
          .precision = precision,
          .forms_gram_of_rows = false};
}

/// A first term with one of these names makes a rank fail.
constexpr const char* kNoMemory = "rank 2 has no memory";
constexpr const char* kBadGpu = "the GPU of rank 1 fails later";

std::unique_ptr<Backend> make_local(int rank, const ir::Model& model, ir::Precision precision) {
  const std::string& name = model.terms.front().name;
  if (rank == 2 && name == kNoMemory) throw std::bad_alloc();
  if (rank == 0) return make_cpu_backend(model, precision, {.threads = 2});
  if (rank == 2) return make_cpu_backend(model, precision, {1, {}, InstructionSet::Portable});
  if (name == kBadGpu) emulator::install({.multiprocessors = 2, .failing_call = 1000});
  return make_cuda_backend(model, precision);
}

Case named(const char* name) {
  Case problem = make_case(name, {{{network::Kind::Mlp, 3, 1}}}, {{{0}, {{1}}, 7}});
  problem.model.terms.front().name = name;
  return problem;
}

TEST(SharedBackend, AnotherRanksFailureIsThrownAndLeavesAllInStep) {
  const Candidate candidate = shared("f64", ir::Precision::F64);
  EXPECT_THAT([&] { candidate.make(named(kNoMemory).model); },
              ThrowsMessage<RunError>(HasSubstr("rank 2: out of memory")));
  {
    const Case problem = named(kBadGpu);
    const std::unique_ptr<Backend> backend = candidate.make(problem.model);
    load(*backend, problem);
    const auto train = [&] {
      for (int step = 0; step < 1000; ++step) backend->gradient(kParameters, kMean);
    };
    EXPECT_THAT(train, ThrowsMessage<RunError>(HasSubstr("rank 1: the GPU failed")));
  }
  expect_like_reference(candidate, named("afterwards"));
}

INSTANTIATE_TEST_SUITE_P(Ranks, BackendSuite,
                         testing::Values(shared("f64", ir::Precision::F64),
                                         shared("f32", ir::Precision::F32)),
                         testing::PrintToStringParamName());

GTEST_ALLOW_UNINSTANTIATED_PARAMETERIZED_TEST(JetsSuite);  // the kernels alone know no ranks

int run_tests() {
  const std::unique_ptr<mpi::Link> link(mpi::jetpinn_mpi_join(nullptr));
  emulator::install({.multiprocessors = 2});
  int status = link->size() == 3 ? 0 : 1;
  const auto local = [&](const ir::Model& model, ir::Precision precision) {
    return make_local(link->rank(), model, precision);
  };
  lead_or_serve(*link, local, [&](const MakeBackend& make) {
    make_shared_backend = &make;
    status += RUN_ALL_TESTS();
  });
  return status;
}

}  // namespace
}  // namespace jetpinn::backend::suite

int main(int argc, char** argv) {
  testing::InitGoogleMock(&argc, argv);
  return jetpinn::backend::suite::run_tests();
}
