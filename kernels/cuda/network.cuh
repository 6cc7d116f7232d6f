#pragma once

// One block takes a tile through a network, and back.

#include <cuda_pipeline_primitives.h>

#include "kernels/cuda/products.cuh"
#include "kernels/cuda/tile.cuh"

namespace jetpinn::cuda {

/// Only in the general version may a row end within a pack.
template <class Real>
__device__ __forceinline__ PackedRows<Real> packed(const Table<Real>& table, int row, int count) {
  constexpr int kSize = Pack<Real>::kSize;
  return {reinterpret_cast<Pack<Real>*>(table.row(row)), count, table.stride / kSize,
          ceil_div(table.shape.components * table.points, kSize)};
}

/// Starts copying a matrix to shared memory.
template <class Real>
__device__ __forceinline__ void stage_matrix(Real* staged, Weights<Real> weights,
                                             WeightMatrix matrix) {
  const Real* source = weights.at(matrix.first);
  const int stride = staged_stride(matrix.fan_in);
  for (int i = thread_index(); i < matrix.width * matrix.fan_in; i += kThreads) {
    __pipeline_memcpy_async(staged + i / matrix.fan_in * stride + i % matrix.fan_in, source + i,
                            sizeof(Real));
  }
  __pipeline_commit();
}

template <Fusion Version, class Real>
struct BlockNetwork {
  static constexpr bool kPlain = Version == Fusion::Plain;

  Weights<Real> weights;
  bool held;  // whether the general version has all matrices in shared memory

  /// Starts copying a layer's matrix to shared memory; elementwise work hides the wait. The general
  /// version reads it where it is.
  __device__ __forceinline__ Matrix<Real> fetch(const math::Step& step) const {
    const WeightMatrix matrix{step.weights, step.width, step.fan_in};
    Real* staged = shared_at<Real>(kReductionBytes);
    if constexpr (Version == Fusion::General) {
      if (held) return {staged + held_at(matrix.first), staged_stride(matrix.fan_in), 1};
      return {weights.at(matrix.first), matrix.fan_in, 1};
    } else {
      stage_matrix(staged, weights, matrix);
      return {staged, staged_stride(matrix.fan_in), 1};
    }
  }

  /// Round s finishes step s - 1 while the matrix of step s arrives, and then multiplies by it.
  __device__ __forceinline__ void forward(const Tile<Real>& tile, int evaluation) const {
    const math::Step* steps = tile.term->view.evaluations[evaluation].steps;
    const int count = tile.term->view.evaluations[evaluation].step_count;
    load_inputs(block_team(), tile, evaluation);
    const Table<Real> table = tile.table(evaluation);
    for (int s = 0; s <= count; ++s) {
      const bool multiplies = s < count && has_product(steps[s].kind);
      Matrix<Real> matrix{};
      if (multiplies) matrix = fetch(steps[s]);
      if (s > 0) elementwise_forward<kPlain>(block_team(), table, steps[s - 1], weights);
      if (!multiplies) continue;

      const math::Step step = steps[s];
      __pipeline_wait_prior(0);
      __syncthreads();
      multiply(matrix, packed(table, step.operands[0].row, step.fan_in),
               packed(table, step.saved_row, step.width), !kPlain && step.adds);
      __syncthreads();
    }
  }

  /// Calls `differentiate(table, step)` between two barriers, when a dense step's adjoint rows are
  /// those of its affine result.
  template <class Differentiate>
  __device__ __forceinline__ void backward(const Tile<Real>& tile, int evaluation,
                                           Differentiate differentiate) const {
    const math::Step* steps = tile.term->view.evaluations[evaluation].steps;
    const Table<Real> table = tile.table(evaluation);
    for (int s = tile.term->view.evaluations[evaluation].step_count - 1; s >= 0; --s) {
      if (!kPlain && steps[s].adjoint_row == math::kNoRow) continue;
      const bool dense = steps[s].kind == math::StepKind::Dense;
      const bool propagates = dense && steps[s].operands[0].adjoint_row != math::kNoRow;
      Matrix<Real> matrix{};
      if (propagates) matrix = fetch(steps[s]);
      elementwise_backward<kPlain>(block_team(), table, steps[s]);
      if (!dense) continue;

      const math::Step step = steps[s];
      const math::Operand input = step.operands[0];
      __pipeline_wait_prior(0);
      __syncthreads();
      if (propagates) {
        multiply(matrix.transposed(), packed(table, step.adjoint_row, step.width),
                 packed(table, input.adjoint_row, step.fan_in), input.accumulate);
      }
      differentiate(table, step);
      __syncthreads();
    }
  }
};

}  // namespace jetpinn::cuda
