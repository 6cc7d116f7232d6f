// The backends that the suite runs on.

#include <vector>

#include "backend/cpu/cpu_backend.hpp"
#include "backend/cuda/cuda_backend.hpp"
#include "tests/backend/suite/comparison.hpp"

namespace jetpinn::backend::suite {
namespace {

using ir::Precision;

std::string suffix(Schedule schedule, Precision precision) {
  constexpr const char* kSchedules[] = {"_automatic", "_fused", "_layered"};
  return std::string(kSchedules[static_cast<int>(schedule)]) +
         (precision == Precision::F32 ? "_f32" : "_f64");
}

Candidate on_cpu(const CpuOptions& options, Precision precision) {
  const std::string label(name(options.instruction_set));
  return {"cpu_" + label + suffix(options.schedule, precision) + "_threads" +
              std::to_string(options.threads),
          [=](const ir::Model& model) { return make_cpu_backend(model, precision, options); },
          precision};
}

/// Threads share out the work in the same way for every instruction set, so one set tests them.
std::vector<Candidate> cpu_candidates() {
  const std::vector<InstructionSet> sets = supported_instruction_sets();
  std::vector<Candidate> candidates;
  for (const Precision precision : {Precision::F64, Precision::F32}) {
    for (const Schedule schedule : {Schedule::Fused, Schedule::Layered}) {
      for (const InstructionSet set : sets) {
        candidates.push_back(on_cpu({1, schedule, set}, precision));
      }
      candidates.push_back(on_cpu({3, schedule, sets.back()}, precision));
    }
  }
  candidates.push_back(on_cpu({2, Schedule::Automatic, sets.back()}, Precision::F64));
  return candidates;
}

std::vector<Candidate> cuda_candidates() {
  const CudaDevices devices = find_cuda_devices();
  const std::string why_skipped = devices.descriptions.empty() ? "no GPU: " + devices.why_none : "";
  std::vector<Candidate> candidates;
  for (const Precision precision : {Precision::F64, Precision::F32}) {
    for (const Schedule schedule : {Schedule::Fused, Schedule::Layered}) {
      candidates.push_back(
          {"cuda" + suffix(schedule, precision),
           [=](const ir::Model& model) { return make_cuda_backend(model, precision, schedule); },
           precision, why_skipped});
    }
  }
  return candidates;
}

// Too many points for the emulator, but enough to give every block of a large GPU several tiles.
class FullDevice : public BackendSuite {};

TEST_P(FullDevice, GradientOfManyPoints) {
  const Case problem =
      make_case("many points", {{{network::Kind::Mlp, 5, 2}}}, {{{0}, {{1}}, 150001}});
  expect_like_reference(GetParam(), problem, [](Backend& backend, const Case& of, Record& record) {
    record.add_each("loss", backend.gradient(kParameters, kMean));
    record.add_by_layer("gradient", of.model, backend.read(kMean));
  });
}

INSTANTIATE_TEST_SUITE_P(Cpu, FullDevice, testing::Values(on_cpu({3}, Precision::F32)),
                         testing::PrintToStringParamName());
INSTANTIATE_TEST_SUITE_P(Gpu, FullDevice, testing::ValuesIn(cuda_candidates()),
                         testing::PrintToStringParamName());
INSTANTIATE_TEST_SUITE_P(Cpu, BackendSuite, testing::ValuesIn(cpu_candidates()),
                         testing::PrintToStringParamName());
INSTANTIATE_TEST_SUITE_P(Gpu, BackendSuite, testing::ValuesIn(cuda_candidates()),
                         testing::PrintToStringParamName());

}  // namespace
}  // namespace jetpinn::backend::suite
