#include "backend/cpu/machine.hpp"

#include <sched.h>

#include <algorithm>
#include <cmath>

#include "backend/cpu/cpu_quota.hpp"

namespace jetpinn::backend {

std::vector<InstructionSet> supported_instruction_sets() {
  std::vector<InstructionSet> sets = {InstructionSet::Portable};
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) {
    sets.push_back(InstructionSet::Avx2);
  }
  if (__builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl")) {
    sets.push_back(InstructionSet::Avx512);
  }
#endif
  return sets;
}

std::string_view name(InstructionSet set) {
  constexpr std::string_view kNames[] = {"portable", "avx2", "avx512"};
  return kNames[static_cast<int>(set)];
}

template <class Real>
cpu::Kernels<Real> kernels_for([[maybe_unused]] InstructionSet set) {
#ifdef __x86_64__
  if (set == InstructionSet::Avx512) return cpu::avx512::kernels<Real>();
  if (set == InstructionSet::Avx2) return cpu::avx2::kernels<Real>();
#endif
  return cpu::portable::kernels<Real>();
}

template cpu::Kernels<float> kernels_for(InstructionSet);
template cpu::Kernels<double> kernels_for(InstructionSet);

int available_cores() {
  // The affinity mask is what taskset and batch schedulers grant.
  cpu_set_t granted;
  const int cores = sched_getaffinity(0, sizeof granted, &granted) == 0 ? CPU_COUNT(&granted) : 1;
  static const double quota = std::ceil(cpu_quota());
  return static_cast<int>(std::min<double>(cores, quota));
}

}  // namespace jetpinn::backend
