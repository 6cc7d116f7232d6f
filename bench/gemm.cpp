#include "bench/gemm.hpp"

#include <benchmark/benchmark.h>

#include "backend/cpu/blas.hpp"
#include "backend/cpu/machine.hpp"
#include "backend/cpu/worker_pool.hpp"

namespace jetpinn::bench {
namespace {

/// The threads share nothing, which is BLAS at its best.
template <class Real>
void gemm(benchmark::State& state, int threads) {
  constexpr int kSize = 1536;
  constexpr std::size_t kEntries = std::size_t{kSize} * kSize;
  backend::AlignedVector<Real> matrices(3 * kEntries * threads);
  for (std::size_t i = 0; i < matrices.size(); ++i) matrices[i] = Real(1) / (1 + i % 97);
  const backend::SerialBlas serial;
  backend::WorkerPool pool(threads);
  const auto multiply = [&](int worker) {
    Real* a = matrices.data() + 3 * kEntries * worker;
    backend::blas_gemm<Real>()(false, false, kSize, kSize, kSize, a, kSize, a + kEntries, kSize,
                               true, a + 2 * kEntries, kSize);
  };
  pool.run(threads, multiply);
  while (state.KeepRunning()) pool.run(threads, multiply);
  state.counters["multiply_adds"] = 1.0 * kEntries * kSize * threads;
}

}  // namespace

void register_gemm(int threads) {
  for (auto* each : {benchmark::RegisterBenchmark("gemm/cpu/f32", gemm<float>, threads),
                     benchmark::RegisterBenchmark("gemm/cpu/f64", gemm<double>, threads)}) {
    each->UseRealTime()->Unit(benchmark::kMicrosecond);
  }
}

}  // namespace jetpinn::bench
