#include "kernels/cuda/matrices.hpp"

#include "kernels/cuda/block.cuh"

namespace jetpinn::cuda {
namespace {

__device__ __forceinline__ std::int64_t warp_row() {
  return std::int64_t{blockIdx.x} * kRowsPerBlock + thread_index() / kWarp;
}

/// Calls `visit(offset)` for this thread's share of its warp's row, from a column on.
template <class Visit>
__device__ __forceinline__ void along_row(DenseMatrix matrix, std::int64_t first, Visit visit) {
#pragma unroll 4
  for (std::int64_t column = first + thread_index() % kWarp; column < matrix.columns;
       column += kWarp) {
    visit(warp_row() * matrix.pitch + column);
  }
}

__global__ void __launch_bounds__(kThreads) square_rows(const SquareRows arguments) {
  if (warp_row() >= arguments.matrix.rows) return;
  const double* entries = arguments.matrix.first;
  double sum = 0;
  along_row(arguments.matrix, 0, [&](std::int64_t at) { sum += entries[at] * entries[at]; });
  sum = warp_reduce(sum, [](double a, double b) { return a + b; });
  if (thread_index() % kWarp == 0) arguments.squared_norms[warp_row()] = sum;
}

__global__ void __launch_bounds__(kThreads) scale_rows(const ScaleRows arguments) {
  if (warp_row() >= arguments.matrix.rows) return;
  const double scale = arguments.scales[warp_row()];
  along_row(arguments.matrix, 0, [&](std::int64_t at) { arguments.matrix.first[at] *= scale; });
}

__global__ void __launch_bounds__(kThreads) damp(const Damp arguments) {
  if (warp_row() >= arguments.matrix.rows) return;
  const std::int64_t diagonal = warp_row() * (arguments.matrix.pitch + 1);
  along_row(arguments.matrix, warp_row(), [&](std::int64_t at) {
    arguments.out[at] = arguments.matrix.first[at] + (at == diagonal ? arguments.damping : 0);
  });
}

__global__ void __launch_bounds__(kThreads) check_factor(const CheckFactor arguments) {
  const DenseMatrix factor = arguments.factor;
  double faults = 0;
  for (std::int64_t row = thread_index(); row < factor.rows; row += kThreads) {
    const double pivot = factor.first[row * (factor.pitch + 1)];
    if (!(pivot > 0 && pivot < HUGE_VAL)) ++faults;
  }
  faults = block_sum(faults);
  if (thread_index() == 0 && faults > 0 && *arguments.info == 0) *arguments.info = 1;
}

}  // namespace

Kernel<SquareRows> SquareRows::kernel() { return square_rows; }
Kernel<ScaleRows> ScaleRows::kernel() { return scale_rows; }
Kernel<Damp> Damp::kernel() { return damp; }
Kernel<CheckFactor> CheckFactor::kernel() { return check_factor; }

}  // namespace jetpinn::cuda
