#pragma once

// A term's residual and adjoint programs on a tile, one thread to a point.

#include "kernels/cuda/tile.cuh"

namespace jetpinn::cuda {

/// The interpreter's view of one point.
template <class Real>
struct PointIo {
  const Tile<Real>& tile;
  int point;
  math::Strided<Real> results;

  __device__ __forceinline__ Real column(int index) const { return tile.column(index, point); }

  __device__ __forceinline__ Real jet(int evaluation, int output, int component) const {
    const int row = tile.term->view.evaluations[evaluation].output_row + output;
    return tile.table(evaluation).jet(row, point)[component];
  }

  __device__ __forceinline__ Real seed(int result) const {
    return tile.term->seed_scale * results[result];
  }

  __device__ __forceinline__ void store_result(int result, Real value) const {
    results[result] = value;
  }

  __device__ __forceinline__ void store_adjoint(int evaluation, int output, int component,
                                                Real value) const {
    const int row = tile.term->view.evaluations[evaluation].output_adjoint_row + output;
    tile.table(evaluation).jet(row, point)[component] = value;
  }

  __device__ __forceinline__ void clear_adjoints() const {
    for (int e = 0; e < tile.term->view.evaluation_count; ++e) {
      const math::EvaluationView<Real>& view = tile.term->view.evaluations[e];
      for (int output = 0; output < view.outputs; ++output) {
        for (int c = 0; c < view.shape.components; ++c) store_adjoint(e, output, c, Real(0));
      }
    }
  }
};

/// Returns the sum of the squared residuals of this thread's points.
template <class Real>
__device__ __forceinline__ double run_programs(Team team, const Pass<Real>& pass,
                                               const Tile<Real>& tile) {
  const TermPlan<Real>& term = *tile.term;
  const bool differentiate = pass.partials != nullptr;
  double squares = 0;
  for (int point = team.rank; point < term.tile; point += team.size) {
    const PointIo<Real> io{tile, point, {tile.workspace + term.results + point, term.tile}};
    if (differentiate) io.clear_adjoints();
    const std::int64_t at = tile.first_point + point;
    if (at >= term.count) continue;

    const math::Strided<Real> registers{tile.workspace + term.registers + point, term.tile};
#pragma unroll 1  // one copy of the interpreter serves both programs
    for (int program = 0; program < (differentiate ? 2 : 1); ++program) {
      const math::ProgramView<Real> code = program == 0 ? term.view.residual : term.view.adjoint;
      math::interpret(code, registers, io);
    }
    for (int result = 0; result < term.view.results; ++result) {
      const Real residual = io.results[result];
      squares += static_cast<double>(residual) * residual;
      if (pass.residuals != nullptr) pass.residuals[result * term.count + at] = residual;
    }
  }
  return squares;
}

/// Adds the threads' squares to the block's total, if the pass wants it.
template <class Real>
__device__ __forceinline__ void record_squares(const Pass<Real>& pass, int block, double own,
                                               bool first_tile) {
  if (pass.squares == nullptr) return;
  const double sum = block_sum(own);
  if (thread_index() == 0) pass.squares[block] = first_tile ? sum : pass.squares[block] + sum;
}

}  // namespace jetpinn::cuda
